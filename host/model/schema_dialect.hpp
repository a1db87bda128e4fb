// The JSON Schema subset that each kind of server accepts for tools. One rejected schema fails the
// whole request.
#pragma once

#include "model/conversation.hpp"

namespace belay::model {

enum class schema_dialect { openai, anthropic, gemini, ollama };

/// The dialect of a model behind an OpenAI-compatible server, which passes schemas on as they are.
schema_dialect dialect_of_model(std::string_view name);

/// The tool with a schema in this dialect. A rule that the dialect cannot express moves into a
/// description, so that the model still learns of it.
tool_offer in_dialect(const tool_offer& tool, schema_dialect dialect);

} // namespace belay::model
