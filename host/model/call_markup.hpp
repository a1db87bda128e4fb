// Recognizes a tool call that a model wrote as text. Such a call is never run: the text could be
// quoting a file or a log.
#pragma once

#include "model/conversation.hpp"

namespace belay::model {

/// Whether the text holds a call in a chat template's markup, or ends with one in JSON or Python.
/// What is quoted as code in the middle of prose is an example, and does not count.
bool has_call_markup(std::string_view text, std::span<const tool_offer> tools);

/// Whether the text says that its writer is about to act ("I will", "let me"), and then writes out
/// a call in JSON, in a code block or not. This is weaker evidence, and knows only English.
bool announces_call(std::string_view text, std::span<const tool_offer> tools);

/// Like `has_call_markup`, for text that the model has declared to be its answer. That may end with
/// an example in a code block, unless it announces the call.
bool has_call_in_answer(std::string_view text, std::span<const tool_offer> tools);

} // namespace belay::model
