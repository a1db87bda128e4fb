// A TCP connection, with or without TLS. Loop thread only.
#pragma once

#include "async/watched.hpp"
#include "net/http_route.hpp"
#include "net/tls.hpp"

#include <span>

namespace belay::net {

/// Limits on a wait: a stop token, an idle timeout (`silence`) and an overall deadline.
struct timeouts {
    std::stop_token stop;
    clock::duration silence;
    clock::time_point deadline = clock::time_point::max();

    clock::time_point next_deadline() const;
};

/// A failure's message is the cause alone; the caller names the server.
class connection {
public:
    /// Looks the name up and tries each of its addresses.
    static task<http_result<std::unique_ptr<connection>>> open(const host_port& place,
                                                               const timeouts& limits);

    explicit connection(async::watched socket) : socket_(std::move(socket)) {}

    task<http_result<void>> start_tls(tls_session session, const timeouts& limits);

    task<http_result<void>> write(std::vector<std::string_view> pieces, const timeouts& limits);

    /// Appends the next bytes, and gives their number: 0 once the other side has closed.
    task<http_result<std::size_t>> read(std::string& into, const timeouts& limits);

    /// False if the other side has closed, or has sent unexpected bytes.
    bool is_quiet() const;

private:
    struct attempt;
    using operation = std::function<attempt()>;

    /// Tries the operation whenever the socket is ready for it.
    task<http_result<std::size_t>> complete(operation step, const timeouts& limits);

    attempt try_read(std::string& into);
    attempt try_write(std::span<const std::string_view> pieces);
    attempt tls_outcome(int returned) const;

    async::watched socket_;
    tls_session tls_;
};

} // namespace belay::net
