#include "net/connection.hpp"

#include "async/blocking.hpp"
#include "net/openssl.hpp"

#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include <array>
#include <climits>
#include <cstring>

namespace belay::net {
namespace {

using cause = http_failure::cause;

constexpr std::size_t tls_record_size = 16384;

http_failure wait_failure(async::wait_end end, const timeouts& limits) {
    if (end == async::wait_end::stopped)
        return {cause::stopped, "the request was cancelled"};
    return {cause::timed_out,
            fmt::format("timed out after {:g} s with no answer", seconds_in(limits.silence))};
}

struct address {
    sockaddr_storage bytes{};
    socklen_t size = 0;
};

struct lookup {
    std::vector<address> addresses;
    std::string problem;

    void add(const std::string& host, std::uint16_t port) {
        const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
        addrinfo* first = nullptr;
        const int code = ::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &hints, &first);
        if (code != 0) {
            problem = code == EAI_SYSTEM ? support::last_error() : ::gai_strerror(code);
            return;
        }
        for (const addrinfo* entry = first; entry; entry = entry->ai_next) {
            address& next = addresses.emplace_back();
            next.size = entry->ai_addrlen;
            std::memcpy(&next.bytes, entry->ai_addr, next.size);
        }
        ::freeaddrinfo(first);
    }
};

task<http_result<std::vector<address>>> find_addresses(const host_port& place,
                                                       const timeouts& limits) {
    const auto found = std::make_shared<lookup>();
    if (place.host == "localhost") {
        found->add("127.0.0.1", place.port);
        found->add("::1", place.port);
    } else if (!address_bytes(place.host).empty()) {
        found->add(place.host, place.port);
    } else {
        const std::function<void()> ask = [found, place] { found->add(place.host, place.port); };
        const async::wait_end end =
            co_await async::run_blocking(ask, limits.stop, limits.next_deadline());
        if (end == async::wait_end::timed_out)
            co_return http_failure{cause::unreachable, "the lookup of its name timed out"};
        if (end == async::wait_end::stopped)
            co_return wait_failure(end, limits);
    }
    if (found->addresses.empty())
        co_return http_failure{cause::unreachable, "its name was not found: " + found->problem};
    co_return std::move(found->addresses);
}

task<http_result<std::unique_ptr<connection>>>
connect_to(const address& target, clock::time_point deadline, const timeouts& limits) {
    const executor loop = co_await asio::this_coro::executor;
    support::descriptor raw(
        ::socket(target.bytes.ss_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    const auto* generic = reinterpret_cast<const sockaddr*>(&target.bytes);
    if (!raw || (::connect(raw.get(), generic, target.size) != 0 && errno != EINPROGRESS))
        co_return http_failure{cause::unreachable, support::last_error()};
    const int on = 1;
    ::setsockopt(raw.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);

    async::watched socket(loop, std::move(raw));
    const async::wait_end end = co_await socket.writable(limits.stop, deadline);
    if (end != async::wait_end::raised)
        co_return wait_failure(end, limits);
    int error = 0;
    socklen_t size = sizeof error;
    ::getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &error, &size);
    if (error != 0)
        co_return http_failure{cause::unreachable, std::generic_category().message(error)};
    co_return std::make_unique<connection>(std::move(socket));
}

/// Drops `count` bytes from the front, and the empty pieces after them.
void consume(std::span<std::string_view>& pieces, std::size_t count) {
    while (!pieces.empty() && count >= pieces.front().size()) {
        count -= pieces.front().size();
        pieces = pieces.subspan(1);
    }
    if (!pieces.empty())
        pieces.front().remove_prefix(count);
}

} // namespace

clock::time_point timeouts::next_deadline() const {
    const auto now = clock::now();
    return silence < deadline - now ? now + silence : deadline;
}

struct connection::attempt {
    enum class need { nothing, input, room };
    need needs = need::nothing;
    http_result<std::size_t> outcome{};

    static attempt of_system_call(ssize_t returned, need if_blocked) {
        if (returned >= 0)
            return {.outcome = static_cast<std::size_t>(returned)};
        if (errno == EAGAIN)
            return {.needs = if_blocked};
        return {.outcome = http_failure{cause::broken, support::last_error()}};
    }
};

task<http_result<std::unique_ptr<connection>>> connection::open(const host_port& place,
                                                                const timeouts& limits) {
    const auto addresses = co_await find_addresses(place, limits);
    if (!addresses)
        co_return addresses.error();
    std::optional<http_failure> first_failure;
    auto untried = std::ssize(*addresses);
    for (const address& target : *addresses) {
        // An address that drops packets must leave time for the others.
        const auto now = clock::now();
        const auto deadline = now + (limits.next_deadline() - now) / untried--;
        auto opened = co_await connect_to(target, deadline, limits);
        if (opened || opened.error().kind == cause::stopped)
            co_return std::move(opened);
        if (!first_failure)
            first_failure = opened.error();
    }
    co_return *first_failure;
}

task<http_result<void>> connection::start_tls(tls_session session, const timeouts& limits) {
    tls_ = std::move(session);
    openssl().SSL_set_fd(tls_.get(), socket_.get());
    const operation shake_hands = [this] { return tls_outcome(openssl().SSL_connect(tls_.get())); };
    const auto done = co_await complete(shake_hands, limits);
    if (!done)
        co_return done.error();
    if (*done == 0)
        co_return http_failure{cause::broken, "it closed the connection in the TLS handshake"};
    co_return http_result<void>();
}

task<http_result<void>> connection::write(std::vector<std::string_view> pieces,
                                          const timeouts& limits) {
    std::span<std::string_view> left(pieces);
    const operation write_some = [&] { return try_write(left); };
    while (!left.empty()) {
        const auto count = co_await complete(write_some, limits);
        if (!count)
            co_return count.error();
        if (*count == 0)
            co_return http_failure{cause::broken, "it closed the connection"};
        consume(left, *count);
    }
    co_return http_result<void>();
}

task<http_result<std::size_t>> connection::read(std::string& into, const timeouts& limits) {
    return complete([this, &into] { return try_read(into); }, limits);
}

bool connection::is_quiet() const {
    pollfd watch{.fd = socket_.get(), .events = POLLIN};
    return ::poll(&watch, 1, 0) == 0 && !(tls_ && openssl().SSL_has_pending(tls_.get()));
}

task<http_result<std::size_t>> connection::complete(operation step, const timeouts& limits) {
    const auto deadline = limits.next_deadline();
    async::wait_end end =
        limits.stop.stop_requested() ? async::wait_end::stopped : async::wait_end::raised;
    while (end == async::wait_end::raised) {
        if (tls_)
            openssl().ERR_clear_error();
        attempt tried = step();
        if (tried.needs == attempt::need::nothing)
            co_return std::move(tried.outcome);
        if (tried.needs == attempt::need::input)
            end = co_await socket_.readable(limits.stop, deadline);
        else
            end = co_await socket_.writable(limits.stop, deadline);
    }
    co_return wait_failure(end, limits);
}

// The buffers below are on the stack, so an idle connection holds none.

connection::attempt connection::try_read(std::string& into) {
    std::array<char, tls_record_size> block;
    attempt tried =
        tls_ ? tls_outcome(openssl().SSL_read(tls_.get(), block.data(), block.size()))
             : attempt::of_system_call(::recv(socket_.get(), block.data(), block.size(), 0),
                                       attempt::need::input);
    if (tried.outcome)
        into.append(block.data(), *tried.outcome);
    return tried;
}

connection::attempt connection::try_write(std::span<const std::string_view> pieces) {
    if (tls_) {
        std::array<char, tls_record_size> block;
        std::size_t size = 0;
        for (auto piece = pieces.begin(); piece != pieces.end() && size < block.size(); ++piece)
            size += piece->copy(block.data() + size, block.size() - size);
        openssl().SSL_set_mode(tls_.get(), SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
        return tls_outcome(openssl().SSL_write(tls_.get(), block.data(), static_cast<int>(size)));
    }
    std::array<iovec, IOV_MAX> parts;
    const std::size_t count = std::min(pieces.size(), parts.size());
    for (std::size_t index = 0; index < count; ++index)
        parts[index] = {const_cast<char*>(pieces[index].data()), pieces[index].size()};
    return attempt::of_system_call(::writev(socket_.get(), parts.data(), static_cast<int>(count)),
                                   attempt::need::room);
}

connection::attempt connection::tls_outcome(int returned) const {
    switch (openssl().SSL_get_error(tls_.get(), returned)) {
    case SSL_ERROR_NONE:
        return {.outcome = static_cast<std::size_t>(returned)};
    case SSL_ERROR_ZERO_RETURN:
        return {};
    case SSL_ERROR_WANT_READ:
        return {.needs = attempt::need::input};
    case SSL_ERROR_WANT_WRITE:
        return {.needs = attempt::need::room};
    case SSL_ERROR_SYSCALL:
        return {.outcome = http_failure{cause::broken, support::last_error()}};
    default:
        break;
    }
    const std::string reason = take_tls_error();
    if (std::string problem = certificate_problem(*tls_); !problem.empty())
        return {.outcome = http_failure{cause::untrusted, std::move(problem)}};
    if (reason.find("certificate") != std::string::npos || reason.ends_with("unknown ca"))
        return {.outcome = http_failure{
                    cause::untrusted,
                    fmt::format("it wants a TLS client certificate that it trusts ({})", reason)}};
    return {.outcome = http_failure{cause::broken, "TLS failed: " + reason}};
}

} // namespace belay::net
