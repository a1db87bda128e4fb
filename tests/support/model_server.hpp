// A model server on loopback that follows a script, in whichever protocol it is asked.
#pragma once

#include "tests/support/http_server.hpp"

#include <belay/json.hpp>

namespace belay::test {

/// The streamed body in which the protocol at this path gives a reply. `reply` is an `assistant`
/// event, as `calls` and `says` make. Its `usage` (by default 10 tokens in and 5 out) and
/// `cost_usd` are sent too.
std::string model_stream(std::string_view path, const json::object& reply);

/// A step of a script that is an HTTP error. `headers` are lines, each ending in CRLF.
json::object fails(int status, std::string_view body, std::string_view headers = {});

class model_server : public http_server {
public:
    /// Makes a step from a request's body. It runs on the server's thread.
    using script = std::function<json::object(const json::object& request)>;

    /// One step for each request. The last is repeated.
    explicit model_server(std::vector<json::object> steps);
    explicit model_server(script next_step);

    /// A manifest's entry for this server. `more` is further fields, each after a comma.
    std::string entry(std::string_view provider, std::string_view model = "scripted",
                      std::string_view more = {}) const;

    /// The body of a request that it has had.
    json::object body(std::size_t index) const;
};

} // namespace belay::test
