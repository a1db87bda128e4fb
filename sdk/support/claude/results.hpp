// A result is a text in Belay, and in Claude Code a value whose shape depends on the tool.
// `tool` is always Claude Code's name.
#pragma once

#include <belay/json.hpp>

#include <optional>
#include <string>

namespace belay::claude {

/// The `tool_response` for a result of Belay's tool. `input` is in Claude Code's shape. Its texts
/// come from `content`, so that what an earlier hook has masked stays masked.
json::value response_for(std::string_view tool, const json::object& input, std::string_view content,
                         const json::object& data);

/// What the model gets to read of a response.
std::string text_of(std::string_view tool, json::value response);

/// The response with this text in place of its own. It keeps its shape, without which Claude Code
/// would show the original. One that has no text, such as an image, stays as it is.
json::value with_text(std::string_view tool, json::value response, std::string_view text);

/// The content for a response that a script wrote in place of `response_for`'s. None if it does not
/// have the tool's shape.
std::optional<std::string> content_for(std::string_view tool, const json::value& response,
                                       const json::object& data);

} // namespace belay::claude
