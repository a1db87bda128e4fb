#include "network.hpp"

#include "async/waiting.hpp"

#include <arpa/inet.h>
#include <dlfcn.h>
#include <netdb.h>
#include <poll.h>

#include <array>

extern "C" int getaddrinfo(const char* name, const char* service, const addrinfo* req,
                           addrinfo** pai) {
    static const auto real =
        reinterpret_cast<decltype(&getaddrinfo)>(::dlsym(RTLD_NEXT, "getaddrinfo"));
    const std::string_view wanted = name;
    if (wanted == "slow.test")
        std::this_thread::sleep_for(std::chrono::hours(1));
    addrinfo numeric = *req;
    numeric.ai_flags |= AI_NUMERICHOST;
    return real(wanted == "server.test" ? "127.0.0.1" : name, service, &numeric, pai);
}

namespace belay::test {

task<fetched> fetch(net::http_client& client, net::http_request request, std::stop_token stop) {
    fetched got;
    const auto record = [&got](const net::http_failure& problem) {
        got.cause = problem.kind;
        got.message = problem.message;
    };
    auto reply = co_await client.send(request, stop);
    if (!reply) {
        record(reply.error());
        co_return got;
    }
    got.status = reply->status();
    got.headers = reply->headers();
    while (true) {
        const auto bytes = co_await reply->read_some(stop);
        if (!bytes)
            record(bytes.error());
        if (!bytes || bytes->empty())
            co_return got;
        got.body += *bytes;
    }
}

std::vector<fetched> fetch_all(const std::vector<net::http_request>& requests,
                               const std::function<void()>& between) {
    std::vector<fetched> all;
    async::run_loop([&]() -> task<void> {
        net::http_client client;
        for (const net::http_request& request : requests) {
            fetched got = co_await fetch(client, request);
            all.push_back(std::move(got));
            if (between)
                between();
        }
    });
    return all;
}

fetched fetch(const net::http_request& request) {
    return fetch_all({request}).front();
}

one_shot_server::one_shot_server(int family, std::function<void(int)> serve)
    : socket_(::socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    sockaddr_in four{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    sockaddr_in6 six{.sin6_family = AF_INET6, .sin6_addr = in6addr_loopback};
    auto* address =
        family == AF_INET ? reinterpret_cast<sockaddr*>(&four) : reinterpret_cast<sockaddr*>(&six);
    socklen_t size = family == AF_INET ? sizeof four : sizeof six;
    if (::bind(socket_.get(), address, size) || ::listen(socket_.get(), 1) ||
        ::getsockname(socket_.get(), address, &size))
        return;
    port_ = ntohs(family == AF_INET ? four.sin_port : six.sin6_port);
    thread_ = std::jthread([this, serve = std::move(serve)] {
        if (const support::descriptor client{::accept(socket_.get(), nullptr, nullptr)})
            serve(client.get());
    });
}

one_shot_server::~one_shot_server() {
    ::shutdown(socket_.get(), SHUT_RDWR);
}

std::string read_head(int socket) {
    std::string head;
    for (char next = 0; !head.ends_with("\r\n\r\n") && ::recv(socket, &next, 1, 0) == 1;)
        head += next;
    return head;
}

void tunnel(int client, int port) {
    const support::descriptor server(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    if (::connect(server.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address))
        return;
    std::array<pollfd, 2> ends{{{client, POLLIN}, {server.get(), POLLIN}}};
    while (::poll(ends.data(), ends.size(), -1) > 0) {
        const std::size_t from = ends[0].revents ? 0 : 1;
        std::array<char, 4096> block{};
        const ssize_t count = ::recv(ends[from].fd, block.data(), block.size(), 0);
        if (count <= 0 || ::send(ends[1 - from].fd, block.data(), count, 0) != count)
            return;
    }
}

} // namespace belay::test
