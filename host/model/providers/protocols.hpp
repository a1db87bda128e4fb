// The bundled wire formats, for a provider that reuses one and for tests.
#pragma once

#include "model/provider.hpp"

namespace belay::model {

const protocol& anthropic_protocol();
const protocol& ollama_protocol();
const protocol& openai_protocol();
const protocol& gemini_chat_protocol();
const protocol& openai_responses_protocol();

/// The URL that a value of OLLAMA_HOST stands for, by Ollama's own rules.
std::string ollama_url(std::string_view host);

/// The URL and headers that OpenAI's two APIs share.
route openai_route(const manifest::model_entry& entry, std::string_view path);

} // namespace belay::model
