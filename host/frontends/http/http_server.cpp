#include "frontends/http/http_server.hpp"

#include "frontends/http/numbers.hpp"

#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>

namespace belay::frontends {
namespace {

constexpr std::chrono::seconds time_to_finish{2};
constexpr std::chrono::milliseconds pause_after_failure{50};
constexpr std::chrono::milliseconds authentication_grace{500};
constexpr int backlog = 1 << 16; // The kernel lowers it to its own limit.

std::string address_of(int socket) {
    sockaddr_storage bytes{};
    socklen_t size = sizeof bytes;
    auto* generic = reinterpret_cast<sockaddr*>(&bytes);
    ::getsockname(socket, generic, &size);
    std::array<char, NI_MAXHOST> host{};
    std::array<char, NI_MAXSERV> port{};
    ::getnameinfo(generic, size, host.data(), host.size(), port.data(), port.size(),
                  NI_NUMERICHOST | NI_NUMERICSERV);
    return net::host_port{host.data(), *parse_number<std::uint16_t>(port.data())}.text();
}

void turn_on(int socket, int level, int option) {
    const int on = 1;
    ::setsockopt(socket, level, option, &on, sizeof on);
}

/// Closing a socket with unread bytes resets the connection, and the client may lose the response.
task<void> discard_input(net::connection& link, std::stop_token stop) {
    const net::timeouts timeouts{stop, time_to_finish, clock::now() + time_to_finish};
    while (clock::now() < timeouts.deadline) {
        std::string ignored;
        const auto count = co_await link.read(ignored, timeouts);
        if (!count || *count == 0)
            break;
        co_await async::yield();
    }
}

} // namespace

result<listener> listener::open(std::string_view place) {
    const std::size_t colon = place.rfind(':');
    const std::string port(place.substr(colon + 1));
    if (colon == place.npos || colon == 0 || !parse_number<std::uint16_t>(port))
        return fail("--listen takes HOST:PORT, such as 127.0.0.1:8080, and not \"{}\"", place);
    std::string host(place.substr(0, colon));
    if (host.starts_with('[') && host.ends_with(']'))
        host = host.substr(1, host.size() - 2);

    const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    const char* name = host == "localhost" ? "127.0.0.1" : host.c_str();
    if (const int code = ::getaddrinfo(name, port.c_str(), &hints, &found); code != 0)
        return fail("cannot listen on {}: {}", place, ::gai_strerror(code));
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owned(found, ::freeaddrinfo);

    support::descriptor socket(::socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (socket)
        turn_on(socket.get(), SOL_SOCKET, SO_REUSEADDR);
    if (!socket || ::bind(socket.get(), found->ai_addr, found->ai_addrlen) != 0 ||
        ::listen(socket.get(), backlog) != 0)
        return fail("cannot listen on {}: {}", place, support::last_error());
    std::string address = address_of(socket.get());
    return listener{std::move(socket), std::move(address)};
}

http_server::http_server(handler handle, client_limits limits, std::size_t max_connections,
                         metrics& counted)
    : handle_(std::move(handle)), limits_(limits), max_connections_(max_connections),
      metrics_(counted) {}

task<void> http_server::run(support::descriptor listening, std::stop_token stop) {
    const executor loop = co_await asio::this_coro::executor;
    async::task_group conversations(loop);
    async::watched acceptor(loop, std::move(listening));
    while (!stop.stop_requested()) {
        if (connections_ >= max_connections_) {
            co_await wait_for_room(acceptor, stop);
            continue;
        }
        support::descriptor socket(::accept4(acceptor.get(), nullptr, nullptr, SOCK_CLOEXEC));
        if (socket) {
            count_connection(+1);
            conversations.spawn(serve_connection(std::move(socket), stop));
        } else if (errno == EAGAIN) {
            co_await acceptor.readable(stop);
        } else { // Such as EMFILE. The client stays in the queue.
            metrics_.add(metric::accept_failures);
            co_await async::sleep(pause_after_failure, stop);
        }
    }
    co_await conversations.join(std::stop_token(), clock::now() + time_to_finish);
    cut_off_.request_stop();
    co_await conversations.join();
}

task<void> http_server::wait_for_room(async::watched& acceptor, std::stop_token stop) {
    connection_ended_.lower();
    clock::time_point deadline = clock::now() + authentication_grace;
    if (pollfd waiting{acceptor.get(), POLLIN}; !anonymous_.empty() && ::poll(&waiting, 1, 0) > 0) {
        const auto [arrived, socket] = *anonymous_.begin();
        if (arrived + authentication_grace > clock::now()) {
            deadline = arrived + authentication_grace;
        } else {
            ::shutdown(socket, SHUT_RDWR);
            anonymous_.erase(anonymous_.begin());
        }
    }
    co_await connection_ended_.wait(stop, deadline);
}

task<void> http_server::serve_connection(support::descriptor socket, std::stop_token stop) {
    const executor loop = co_await asio::this_coro::executor;
    const int number = socket.get();
    turn_on(number, IPPROTO_TCP, TCP_NODELAY);
    net::connection link(async::watched(loop, std::move(socket)));
    const auto arrival = *anonymous_.emplace(clock::now(), number).first;
    std::string unparsed;
    for (bool goes_on = true; goes_on;) {
        server_exchange current(link, unparsed, limits_, [&] { anonymous_.erase(arrival); });
        const bool has_request = co_await current.read_head(stop);
        if (has_request)
            co_await handle_(current, cut_off_.get_token());
        if (current.status() != 0)
            metrics_.add(metric::responses, std::to_string(current.status()));
        goes_on = current.keeps_alive();
        unparsed.shrink_to_fit();
        if (!goes_on && current.status() != 0) {
            ::shutdown(number, SHUT_WR);
            co_await discard_input(link, stop);
        }
    }
    anonymous_.erase(arrival);
    count_connection(-1);
    connection_ended_.raise();
}

void http_server::count_connection(int change) {
    connections_ += change;
    metrics_.set(metric::connections, static_cast<double>(connections_));
}

} // namespace belay::frontends
