#include <belay/http.hpp>

#include "bytes.hpp"

namespace belay {

stream open_http(const services& owner, const http_request& request) {
    const json::object tls{{"ca_pem", request.tls.ca_pem},
                           {"certificate_pem", request.tls.certificate_pem},
                           {"key_pem", request.tls.key_pem},
                           {"server_name", request.tls.server_name},
                           {"insecure", request.tls.insecure}};
    const json::object http{{"method", request.method},
                            {"url", request.url},
                            {"headers", json::value_from(request.headers)},
                            {"tls", tls},
                            {"proxy", request.proxy},
                            {"timeout_s", std::chrono::duration<double>(request.timeout).count()}};
    stream exchange(owner, json::object{{"http", http}});
    exchange.write(request.body);
    exchange.end_input();
    return exchange;
}

http_response fetch(const services& owner, const http_request& request, std::size_t max_bytes) {
    const stream exchange = open_http(owner, request);
    http_response response;
    while (!response.truncated) {
        const auto [kind, bytes] = exchange.read();
        if (kind == stream::part::end)
            break;
        if (kind == stream::part::failed) {
            response.failure = bytes;
            break;
        }
        if (kind == stream::part::head) {
            const json::object head = detail::parse_object(bytes);
            response.status = field_or(head, "status", 0);
            response.headers = field_or<decltype(response.headers)>(head, "headers");
        } else {
            const std::size_t room = max_bytes - response.body.size();
            response.body.append(bytes, 0, room);
            response.truncated = bytes.size() > room;
        }
    }
    return response;
}

} // namespace belay
