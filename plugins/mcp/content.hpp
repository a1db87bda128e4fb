// What the model is told of a tool's result.
#pragma once

#include <belay/answer.hpp>

namespace belay::mcp {

/// Text stays as it is, and other content is described in a line. Structured content goes to hooks
/// as `structuredContent`, and to the model too if it says what the text does not.
tool_result read_tool_result(const json::object& given);

} // namespace belay::mcp
