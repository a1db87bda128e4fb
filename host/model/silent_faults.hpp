// Requests that a local server cannot serve as asked, and answers anyway with no error.
#pragma once

#include "async/task.hpp"
#include "model/draft.hpp"
#include "model/fault.hpp"
#include "net/http_client.hpp"

namespace belay::model {

/// Asks llama.cpp whether the model's chat template lacks tool calls. The server then parses none,
/// and returns whatever the model writes as its answer. `chat` is a request that it has answered.
/// False if the server does not say, and nothing if it could not be reached.
task<std::optional<bool>> template_lacks_tool_calls(net::http_client& http,
                                                    const net::http_request& chat,
                                                    std::string_view model, std::stop_token stop);

/// A fault if Ollama's /v1 route has certainly dropped a part of the history to fit its context.
std::optional<fault> find_truncation(const draft& sent, const conversation& history);

} // namespace belay::model
