// The providers that a manifest can name. A new one is a file in this folder, a declaration here, a
// row in table.cpp, and its name in manifest.schema.json.
#pragma once

#include "model/provider.hpp"

namespace belay::model {

result<std::unique_ptr<provider>> make_provider(const manifest::model_entry& entry,
                                                net::http_client& http);

// anthropic.cpp
const protocol& anthropic_protocol();

// ollama.cpp
const protocol& ollama_protocol();

/// The URL that a value of OLLAMA_HOST stands for, by Ollama's own rules.
std::string ollama_url(std::string_view host);

// openai*.cpp
result<std::unique_ptr<provider>> make_openai(const manifest::model_entry& entry,
                                              net::http_client& http);
route openai_route(const manifest::model_entry& entry, std::string_view path);
const protocol& openai_protocol();
const protocol& gemini_chat_protocol();
const protocol& openai_responses_protocol();

// replay.cpp
result<std::unique_ptr<provider>> make_replay(const manifest::model_entry& entry,
                                              net::http_client& http);

} // namespace belay::model
