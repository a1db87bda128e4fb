#include "frontends/http/api.hpp"

#include "frontends/http/event_feed.hpp"
#include "frontends/http/numbers.hpp"
#include "support/json/json_text.hpp"
#include "support/secrets/sha256.hpp"
#include "support/text/text.hpp"

#include <fmt/format.h>
#include <openssl/crypto.h>

#include <strings.h>

#include <algorithm>

namespace belay::frontends {
namespace {

constexpr std::string_view openapi_text =
#include "openapi.json.inc"
    ;

constexpr std::size_t default_page_size = 100;
constexpr std::size_t max_page_size = 1000;

using answer = std::optional<response>;

/// A `*` stands for any segment that is not empty.
bool matches(const std::vector<std::string_view>& pattern, const std::vector<std::string>& path) {
    return std::ranges::equal(pattern, path, [](std::string_view wanted, std::string_view given) {
        return wanted == "*" ? !given.empty() : wanted == given;
    });
}

api_result<json::object> parse_body(std::string_view text) {
    auto fields = support::parse_json_object(support::without_bom(text));
    if (!fields)
        return problem{400, "the body must be a JSON object: " + fields.error().message};
    return std::move(*fields);
}

/// The text of a body's one field. Any other is refused: the client counts on what it would do.
api_result<std::string> only_field(std::string_view body, std::string_view name) {
    const api_result<json::object> fields = parse_body(body);
    if (!fields)
        return fields.error();
    for (const auto& field : *fields)
        if (field.key() != name)
            return problem{400, fmt::format(R"(unknown field "{}"; the only one is "{}")",
                                            support::shorten(field.key(), 100), name)};
    const std::string_view text = support::trim(text_field(*fields, name));
    if (text.empty() || text.find('\0') != text.npos)
        return problem{
            400, fmt::format(R"("{}" must be a text that is not empty and has no NUL)", name)};
    return std::string(text);
}

} // namespace

struct api::request {
    exchange& client;
    std::stop_token stop;
    std::string body;

    /// Empty for /v1/sessions itself.
    std::string session_id() const {
        const std::vector<std::string>& path = client.head().path;
        return path.size() > 2 ? path[2] : "";
    }

    std::string parameter(const std::string& name, const std::string& fallback = {}) const {
        const auto found = client.head().query.find(name);
        return found == client.head().query.end() ? fallback : found->second;
    }
};

struct api::route {
    std::string_view method;
    std::vector<std::string_view> path;
    reply (api::*handler)(request&);
    bool is_public = false;
};

const std::vector<api::route>& api::routes() {
    static const std::vector<route> all{
        {"GET", {"healthz"}, &api::get_health, true},
        {"HEAD", {"healthz"}, &api::get_health, true},
        {"GET", {"metrics"}, &api::get_metrics, true},
        {"GET", {"openapi.json"}, &api::get_openapi, true},
        {"GET", {"v1", "sessions"}, &api::list_sessions},
        {"POST", {"v1", "sessions"}, &api::post_prompt},
        {"GET", {"v1", "sessions", "*"}, &api::get_session},
        {"GET", {"v1", "sessions", "*", "events"}, &api::get_events},
        {"POST", {"v1", "sessions", "*", "prompts"}, &api::post_prompt},
        {"POST", {"v1", "sessions", "*", "cancel"}, &api::post_cancel},
        {"POST", {"v1", "sessions", "*", "approvals", "*"}, &api::post_approval},
        {"POST", {"v1", "alerts"}, &api::post_alerts}};
    return all;
}

api::api(std::string_view token, std::size_t max_streams, session_table& sessions,
         alert_desk& alerts, metrics& counted)
    : token_digest_(support::sha256_hex(token)), max_streams_(max_streams), sessions_(sessions),
      alerts_(alerts), metrics_(counted) {}

task<void> api::handle(exchange& client, std::stop_token stop) {
    api_result<answer> made = co_await dispatch(client, stop);
    if (!made)
        made = answer(response::of(made.error()));
    if (*made)
        co_await client.respond(std::move(**made), stop);
}

// Digests are of one length, so the time says nothing of the token's either.
bool api::is_authorized(const request_head& head) const {
    constexpr std::string_view scheme = "bearer ";
    if (::strncasecmp(head.authorization.c_str(), scheme.data(), scheme.size()) != 0)
        return false;
    const std::string given = support::sha256_hex(
        support::trim(std::string_view(head.authorization).substr(scheme.size())));
    return CRYPTO_memcmp(given.data(), token_digest_.data(), given.size()) == 0;
}

api::reply api::dispatch(exchange& client, std::stop_token stop) {
    const request_head& head = client.head();
    const route* chosen = nullptr;
    std::vector<std::string_view> methods;
    for (const route& candidate : routes()) {
        if (!matches(candidate.path, head.path))
            continue;
        methods.push_back(candidate.method);
        if (candidate.method == head.method)
            chosen = &candidate;
    }
    if (!(chosen && chosen->is_public) && !is_authorized(head)) {
        response refusal =
            response::of(problem{401, "send the server's BELAY_TOKEN as `Authorization: Bearer`"});
        refusal.headers = "WWW-Authenticate: Bearer\r\n";
        co_return answer(std::move(refusal));
    }
    if (methods.empty())
        co_return problem{404, "there is no such route; see /openapi.json"};
    if (!chosen) {
        const std::string allowed = fmt::to_string(fmt::join(methods, ", "));
        response refusal = response::of(problem{405, "this route takes " + allowed});
        refusal.headers = fmt::format("Allow: {}\r\n", allowed);
        co_return answer(std::move(refusal));
    }

    request asked{client, stop};
    if (head.method == "POST") {
        api_result<std::string> body = co_await client.read_body(stop);
        if (!body)
            co_return body.error();
        asked.body = std::move(*body);
    }
    co_return co_await (this->*chosen->handler)(asked);
}

api::reply api::get_health(request&) {
    const bool is_draining = sessions_.is_draining();
    json::object health;
    health["status"] = is_draining ? "draining" : "ok";
    co_return answer(response::of(is_draining ? 503 : 200, health));
}

api::reply api::get_metrics(request&) {
    metrics_.set(metric::sessions_in_flight, static_cast<double>(sessions_.in_flight()));
    metrics_.set(metric::approvals_pending, static_cast<double>(sessions_.approvals_pending()));
    metrics_.set(metric::event_streams, static_cast<double>(streams_));
    metrics_.set(metric::alert_cost_today, alerts_.spent_today());
    co_return answer(response{200, metrics_.text(), "text/plain; version=0.0.4; charset=utf-8"});
}

api::reply api::get_openapi(request&) {
    co_return answer(response{200, std::string(openapi_text)});
}

api::reply api::list_sessions(request& asked) {
    const std::size_t limit =
        parse_number<std::size_t>(asked.parameter("limit", std::to_string(default_page_size)))
            .value_or(0);
    if (limit == 0 || limit > max_page_size)
        co_return problem{400, fmt::format("`limit` must be from 1 to {}", max_page_size)};
    const std::string before = asked.parameter("before");
    const api_result<json::object> page = co_await sessions_.list(before, limit);
    if (!page)
        co_return page.error();
    co_return answer(response::of(200, *page));
}

api::reply api::post_prompt(request& asked) {
    api_result<std::string> prompt = only_field(asked.body, "prompt");
    if (!prompt)
        co_return prompt.error();
    const std::string id = asked.session_id();
    // A client that has seen the result is not too early, though observers may still be at work.
    if (const auto last = sessions_.find(id); last && last->ended().raised())
        co_await last->released().wait();

    const auto session = sessions_.start(std::move(*prompt), id);
    if (!session)
        co_return session.error();
    const api_result<void> stored = co_await (*session)->acknowledge();
    if (!stored)
        co_return stored.error();
    co_return state_of((*session)->id(), id.empty() ? 201 : 202);
}

api::reply api::get_session(request& asked) {
    co_return state_of(asked.session_id());
}

api::reply api::get_events(request& asked) {
    const std::string& last_id = asked.client.head().last_event_id;
    const auto after = parse_number<std::int64_t>(last_id.empty() ? "-1" : last_id);
    if (!after)
        co_return problem{400, "Last-Event-ID must be an event's `seq`"};
    if (streams_ >= max_streams_)
        co_return problem{429, fmt::format("the most event streams ({}) are open, which is half of "
                                           "--max-connections",
                                           max_streams_)};
    api_result<stored_session> stored = sessions_.open_stored(asked.session_id());
    if (!stored)
        co_return stored.error();
    const std::shared_ptr<live_session> live = sessions_.find(asked.session_id());
    ++streams_;
    co_await feed_events(asked.client, std::move(*stored), live, *after, asked.stop);
    --streams_;
    co_return answer();
}

api::reply api::post_cancel(request& asked) {
    const auto session = sessions_.find(asked.session_id());
    if (session && !session->ended().raised()) {
        session->cancel();
        co_await session->released().wait();
    }
    co_return state_of(asked.session_id());
}

api::reply api::post_approval(request& asked) {
    const api_result<std::string> decision = only_field(asked.body, "decision");
    if (!decision)
        co_return decision.error();
    if (*decision != "allow" && *decision != "deny")
        co_return problem{400, R"("decision" must be "allow" or "deny")"};
    const auto session = sessions_.find(asked.session_id());
    if (!session)
        co_return problem{404, "no call awaits approval: no such session is running"};
    const std::string& call_id = asked.client.head().path.back();
    const api_result<void> stored =
        co_await session->answer_approval(call_id, *decision == "allow");
    if (!stored)
        co_return stored.error();
    co_return state_of(session->id());
}

api::reply api::post_alerts(request& asked) {
    const api_result<json::object> webhook = parse_body(asked.body);
    if (!webhook)
        co_return webhook.error();
    response told = co_await alerts_.receive(*webhook);
    co_return answer(std::move(told));
}

api_result<answer> api::state_of(std::string_view id, int status) const {
    const api_result<json::object> described = sessions_.describe(id);
    if (!described)
        return described.error();
    response made = response::of(status, *described);
    if (status == 201)
        made.headers = fmt::format("Location: /v1/sessions/{}\r\n", id);
    return answer(std::move(made));
}

} // namespace belay::frontends
