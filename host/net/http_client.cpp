#include "net/http_client.hpp"

#include "async/waiting.hpp"
#include "net/connection.hpp"
#include "net/reply_parser.hpp"

#include <algorithm>
#include <deque>

namespace belay::net {
namespace {

using cause = http_failure::cause;

/// The connections that wait for their next request, oldest first.
class idle_pool {
public:
    void keep(std::string key, std::unique_ptr<connection> link) {
        if (idle_.size() == max_idle)
            idle_.pop_front();
        idle_.push_back({std::move(key), std::move(link), clock::now()});
    }

    /// Null if there is none that is still open.
    std::unique_ptr<connection> take(const std::string& key) {
        while (!idle_.empty() && clock::now() - idle_.front().since > max_age)
            idle_.pop_front();
        for (auto index = std::ssize(idle_); index-- > 0;) {
            if (idle_[index].key != key)
                continue;
            std::unique_ptr<connection> link = std::move(idle_[index].link);
            idle_.erase(idle_.begin() + index);
            if (link->is_quiet())
                return link;
        }
        return nullptr;
    }

private:
    static constexpr std::size_t max_idle = 128;
    static constexpr std::chrono::seconds max_age{50}; // Load balancers often time out at 60 s.

    struct idle_connection {
        std::string key;
        std::unique_ptr<connection> link;
        clock::time_point since;
    };
    std::deque<idle_connection> idle_;
};

/// Equal for requests that may share a connection.
std::string pool_key(const http_route& route, const tls_options& tls) {
    if (!route.secure)
        return route.description();
    return fmt::format("{}\n{}{}{}", route.description(), tls_fingerprint(tls), route.tunnel_head,
                       tls.server_name);
}

/// One request and its reply, on one connection.
struct client_exchange {
    client_exchange(std::unique_ptr<connection> opened, bool head_only)
        : link(std::move(opened)), parser(head_only) {}

    std::unique_ptr<connection> link;
    reply_parser parser;
    std::string unparsed;
    std::string body;                    ///< Parsed, and not yet handed out.
    std::optional<http_failure> problem; ///< Comes after `body`.
    bool sent_all = false;
    bool has_received = false;

    /// Reads once, and parses what came.
    task<void> advance(const timeouts& limits) {
        const auto count = co_await link->read(unparsed, limits);
        if (!count) {
            problem = count.error();
            co_return;
        }
        has_received = has_received || *count > 0;
        const auto parsed = *count > 0 ? parser.feed(unparsed, body) : parser.finish();
        if (!parsed)
            problem = http_failure{cause::broken, parsed.error().message};
    }

    /// Ends with the reply's head or with a problem.
    task<void> ask(std::vector<std::string_view> request, const timeouts& limits) {
        const auto sent = co_await link->write(std::move(request), limits);
        sent_all = sent.has_value();
        // A server that closes the connection mid-request may have sent an error first.
        if (!sent && sent.error().kind != cause::broken)
            problem = sent.error();
        while (!problem && !parser.has_head())
            co_await advance(limits);
    }
};

task<http_result<std::unique_ptr<connection>>>
open_tunnel(std::unique_ptr<connection> link, const http_route& route, const timeouts& limits) {
    client_exchange tunnel(std::move(link), true);
    const std::vector<std::string_view> request(1, route.tunnel_head);
    co_await tunnel.ask(request, limits);
    if (tunnel.problem)
        co_return *tunnel.problem;
    const int status = tunnel.parser.status();
    if (status / 100 == 2)
        co_return std::move(tunnel.link);
    const char* fix = status == 407 ? "; put a valid USER:PASSWORD@ in the proxy's URL" : "";
    co_return http_failure{cause::unreachable,
                           fmt::format("the proxy refused with status {}{}", status, fix)};
}

http_failure naming(std::string_view what, std::string_view server, const http_failure& problem) {
    return {problem.kind, fmt::format("{} {}: {}", what, server, problem.message)};
}

} // namespace

struct http_reply::state : client_exchange {
    using client_exchange::client_exchange;

    idle_pool* pool = nullptr;
    std::string key;
    std::string server;
    clock::duration silence{};
    std::string handed_out;
    unsigned reads = 0;

    void release_if_done() {
        if (!link || !parser.is_done())
            return;
        if (sent_all && unparsed.empty() && parser.keeps_alive())
            pool->keep(std::move(key), std::move(link));
        link.reset();
    }
};

http_reply::http_reply(std::unique_ptr<state> exchange) : state_(std::move(exchange)) {}
http_reply::http_reply(http_reply&&) noexcept = default;
http_reply& http_reply::operator=(http_reply&&) noexcept = default;
http_reply::~http_reply() = default;

int http_reply::status() const {
    return state_->parser.status();
}

const std::map<std::string, std::string>& http_reply::headers() const {
    return state_->parser.headers();
}

bool http_reply::is_whole() const {
    return state_->parser.is_done();
}

task<http_result<std::string_view>> http_reply::read_some(std::stop_token stop) {
    state& self = *state_;
    const timeouts limits{std::move(stop), self.silence};
    while (self.body.empty() && !self.problem && !self.parser.is_done()) {
        // Reads from a fast server never suspend, so yield to the loop's other work.
        if (++self.reads % 16 == 0)
            co_await async::yield();
        co_await self.advance(limits);
    }
    self.release_if_done();
    if (self.body.empty() && self.problem)
        co_return naming("the reply broke off from", self.server, *self.problem);
    self.handed_out.swap(self.body);
    self.body.clear();
    co_return std::string_view(self.handed_out);
}

task<http_result<std::string>> http_reply::read_all(std::size_t max_bytes, std::stop_token stop) {
    std::string all;
    while (all.size() < max_bytes) {
        const auto bytes = co_await read_some(stop);
        if (!bytes)
            co_return bytes.error();
        if (bytes->empty())
            break;
        all += bytes->substr(0, max_bytes - all.size());
    }
    co_return all;
}

struct http_client::state {
    proxy_settings proxies = proxy_settings::from_environment();
    tls_contexts contexts;
    idle_pool pool;

    task<http_result<std::unique_ptr<connection>>>
    connect(const http_request& request, const http_route& route, std::stop_token stop) {
        tls_session session;
        if (route.secure) {
            const auto made = contexts.new_session(request.tls, route.server.host);
            if (!made)
                co_return http_failure{cause::bad_request, made.error().message};
            session = *made;
        }
        timeouts limits{std::move(stop), request.connect_timeout};
        limits.deadline = limits.next_deadline();
        const host_port first_hop = route.proxy.value_or(route.server);
        auto link = co_await connection::open(first_hop, limits);
        if (link && !route.tunnel_head.empty())
            link = co_await open_tunnel(std::move(*link), route, limits);
        if (link && session) {
            const auto secured = co_await (*link)->start_tls(session, limits);
            if (!secured)
                co_return secured.error();
        }
        co_return std::move(link);
    }
};

http_client::http_client() : state_(std::make_unique<state>()) {}
http_client::~http_client() = default;

task<http_result<http_reply>> http_client::send(const http_request& request, std::stop_token stop) {
    const auto route = plan_route(request, state_->proxies);
    if (!route)
        co_return http_failure{cause::bad_request, route.error().message};
    const std::string key = pool_key(*route, request.tls);
    const timeouts limits{stop, request.silence_timeout};
    const bool head_only = request.method == "HEAD";
    const bool repeatable = request.repeatable || head_only || request.method == "GET";

    for (std::unique_ptr<connection> link = state_->pool.take(key);; link = nullptr) {
        const bool was_kept = link != nullptr;
        if (!was_kept) {
            auto opened = co_await state_->connect(request, *route, stop);
            if (!opened)
                co_return naming("cannot connect to", route->description(), opened.error());
            link = std::move(*opened);
        }
        auto reply = std::make_unique<http_reply::state>(std::move(link), head_only);
        std::vector<std::string_view> pieces(1, route->head);
        pieces.insert(pieces.end(), request.body.begin(), request.body.end());
        co_await reply->ask(std::move(pieces), limits);

        if (reply->parser.has_head()) {
            reply->pool = &state_->pool;
            reply->key = key;
            reply->server = route->description();
            reply->silence = request.silence_timeout;
            reply->release_if_done();
            co_return http_reply(std::move(reply));
        }
        const bool was_stale =
            was_kept && !reply->has_received && reply->problem->kind == cause::broken;
        if (!was_stale || (reply->sent_all && !repeatable))
            co_return naming("no reply from", route->description(), *reply->problem);
    }
}

} // namespace belay::net
