// The JSON that opens a stream. No I/O.
#pragma once

#include "net/http_client.hpp"

#include <belay/process.hpp>

namespace belay::plugin {

using stream_request = std::variant<process_options, net::http_request>;

/// An unknown field is a failure: a misspelt "sandbox" must not run a child unconfined.
result<stream_request> parse_stream_request(std::string_view text);

} // namespace belay::plugin
