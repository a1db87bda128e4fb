#include "frontends/http/api.hpp"

#include "async/blocking.hpp"
#include "frontends/alerts/webhook.hpp"
#include "frontends/http/access.hpp"
#include "frontends/http/event_feed.hpp"
#include "frontends/http/health.hpp"
#include "frontends/http/numbers.hpp"
#include "support/json/json_text.hpp"
#include "support/secrets/sha256.hpp"
#include "support/text/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace belay::frontends {
namespace {

constexpr std::string_view openapi_text =
#include "openapi.json.inc"
    ;

constexpr std::size_t default_page_size = 100;
constexpr std::size_t max_page_size = 1000;
constexpr std::chrono::seconds cancel_timeout{15};

/// Alertmanager sends a whole group in one request, and neither splits nor retries it after a 413.
constexpr std::size_t webhook_body_factor = 32;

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

/// The text of the body's only field. Other fields are rejected, since the client would expect them
/// to have an effect.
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

struct decrement {
    void operator()(std::size_t* count) const { --*count; }
};

} // namespace

struct api::request {
    server_exchange& client;
    std::stop_token stop;
    manifest::token sender;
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
    std::vector<std::string_view> roles; ///< The token needs one. Empty for a public route.
    std::size_t body_factor = 1;         ///< Its limit, in units of --max-body-bytes.
};

const std::vector<api::route>& api::routes() {
    static const std::vector<route> all{
        {"GET", {"healthz"}, &api::get_health},
        {"HEAD", {"healthz"}, &api::get_health},
        {"GET", {"readyz"}, &api::get_readiness},
        {"HEAD", {"readyz"}, &api::get_readiness},
        {"GET", {"metrics"}, &api::get_metrics},
        {"GET", {"openapi.json"}, &api::get_openapi},
        {"GET", {"v1", "sessions"}, &api::list_sessions, {"read"}},
        {"POST", {"v1", "sessions"}, &api::post_prompt, {"prompt"}},
        {"GET", {"v1", "sessions", "*"}, &api::get_session, {"read"}},
        {"GET", {"v1", "sessions", "*", "events"}, &api::get_events, {"read"}},
        {"POST", {"v1", "sessions", "*", "prompts"}, &api::post_prompt, {"prompt"}},
        {"POST", {"v1", "sessions", "*", "cancel"}, &api::post_cancel, {"prompt"}},
        {"POST", {"v1", "sessions", "*", "approvals", "*"}, &api::post_approval, {"approve"}},
        {"GET", {"v1", "approvals"}, &api::list_approvals, {"approve", "read"}},
        {"POST", {"v1", "alerts"}, &api::post_alerts, {"alerts"}, webhook_body_factor}};
    return all;
}

api::api(std::string_view token, std::size_t max_streams, runtime::reloader& deployments,
         session_table& sessions, alert_runner& alerts, metrics& counted)
    : token_sha256_(token.empty() ? "" : support::sha256_hex(token)), max_streams_(max_streams),
      deployments_(deployments), sessions_(sessions), alerts_(alerts), metrics_(counted) {}

task<void> api::handle(server_exchange& client, std::stop_token stop) {
    api_result<answer> made;
    try {
        made = co_await dispatch(client, stop);
    } catch (const std::exception& error) {
        deployments_.current()->log(log_level::error, "belay",
                                    fmt::format("a request failed: {}", error.what()));
        made = problem{500, "internal error; see the server's log"};
    }
    if (!made)
        made = answer(response::of(made.error()));
    if (*made && client.status() == 0)
        co_await client.respond(std::move(**made), stop);
}

api::reply api::dispatch(server_exchange& client, std::stop_token stop) {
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
    const std::optional<manifest::token> sender = sender_of(head);
    if (sender) {
        client.set_authenticated();
    } else if (!chosen || !chosen->roles.empty()) {
        response refusal = response::of(problem{
            401, "send BELAY_TOKEN, or one of the manifest's tokens, as `Authorization: Bearer`"});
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

    request asked{client, stop, sender.value_or(manifest::token())};
    if (!chosen->roles.empty() &&
        std::ranges::find_first_of(sender->roles, chosen->roles) == sender->roles.end())
        co_return problem{403, fmt::format("the token of {} lacks the role {}", sender->name,
                                           fmt::join(chosen->roles, " or "))};
    if (head.method == "POST") {
        client.multiply_body_limit(chosen->body_factor);
        api_result<std::string> body = co_await client.read_body(stop);
        if (!body)
            co_return body.error();
        if (!keeps_roles(asked))
            co_return problem{403, "a reload has revoked the token, or one of its roles"};
        asked.body = std::move(*body);
    }
    co_return co_await (this->*chosen->handler)(asked);
}

std::optional<manifest::token> api::sender_of(const request_head& head) const {
    return identify(head.authorization, deployments_.current()->manifest().tokens, token_sha256_);
}

bool api::keeps_roles(const request& asked) const {
    const std::optional<manifest::token> now = sender_of(asked.client.head());
    return now && std::ranges::includes(now->roles, asked.sender.roles);
}

api::reply api::get_health(request&) {
    co_return answer(check_liveness(sessions_));
}

api::reply api::get_readiness(request&) {
    response told = co_await check_readiness(sessions_, deployments_);
    co_return answer(std::move(told));
}

api::reply api::get_metrics(request&) {
    metrics_.set(metric::sessions_in_flight, static_cast<double>(sessions_.in_flight()));
    metrics_.set(metric::approvals_pending, static_cast<double>(sessions_.approvals_pending()));
    metrics_.set(metric::event_streams, static_cast<double>(streams_));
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
    if (!before.empty() && !store::is_session_id(before))
        co_return problem{400, "`before` must be a session's id"};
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
    run_request run{std::move(*prompt), asked.sender.name};
    const session_table::started session = co_await sessions_.prompt(id, std::move(run));
    if (!session)
        co_return session.error();
    const api_result<void> stored = co_await (*session)->acknowledge();
    if (!stored)
        co_return stored.error();
    const int status = id.empty() ? 201 : 202;
    co_return co_await state_of(asked, (*session)->id(), status);
}

api::reply api::get_session(request& asked) {
    return state_of(asked, asked.session_id(), 200);
}

api::reply api::get_events(request& asked) {
    const std::string& last_id = asked.client.head().last_event_id;
    const auto after = parse_number<std::int64_t>(last_id.empty() ? "-1" : last_id);
    if (!after)
        co_return problem{400, "Last-Event-ID must be an event's `seq`"};
    const api_result<session_summary> view = co_await sessions_.describe(asked.session_id());
    if (!view)
        co_return view.error();
    if (streams_ >= max_streams_)
        co_return problem{429, fmt::format("too many event streams: the limit is {}, half of "
                                           "--max-connections",
                                           max_streams_)};
    ++streams_;
    const std::unique_ptr<std::size_t, decrement> counted(&streams_);
    const std::function<bool()> is_allowed = [&] { return keeps_roles(asked); };
    co_await feed_events(asked.client, sessions_, view->id, *after, is_allowed, asked.stop);
    co_return answer();
}

// Retries, because an alert can move between the queue and a server during the request.
api::reply api::post_cancel(request& asked) {
    for (const auto deadline = clock::now() + cancel_timeout; clock::now() < deadline;) {
        const api_result<session_summary> view = co_await sessions_.describe(asked.session_id());
        if (!view)
            co_return view.error();
        if (view->is_over())
            co_return co_await state_of(asked, view->id, 200);
        api_result<void> cancelled;
        if (view->state == session_state::queued)
            cancelled = co_await alerts_.cancel_queued(view->id);
        else
            cancelled = co_await sessions_.cancel(view->id);
        if (!cancelled && cancelled.error().status != 404)
            co_return cancelled.error();
        if (!cancelled)
            co_await async::sleep(std::chrono::milliseconds(100), std::stop_token());
    }
    co_return problem{503, "the session has not stopped yet; ask again"};
}

api::reply api::list_approvals(request&) {
    api_result<json::array> waiting = co_await sessions_.approvals();
    if (!waiting)
        co_return waiting.error();
    co_return answer(response::of(200, {{"approvals", std::move(*waiting)}}));
}

api::reply api::post_approval(request& asked) {
    const api_result<std::string> decision = only_field(asked.body, "decision");
    if (!decision)
        co_return decision.error();
    if (*decision != "allow" && *decision != "deny")
        co_return problem{400, R"("decision" must be "allow" or "deny")"};
    const api_result<session_summary> view = co_await sessions_.describe(asked.session_id());
    if (!view)
        co_return view.error();
    if (view->is_over() || view->state == session_state::queued)
        co_return problem{404, "no call awaits approval: the session is not running"};
    const api_result<void> stored = co_await sessions_.answer_approval(
        view->id, asked.client.head().path.back(), *decision == "allow", asked.sender.name);
    if (!stored)
        co_return stored.error();
    co_return co_await state_of(asked, view->id, 200);
}

api::reply api::post_alerts(request& asked) {
    const std::function<api_result<json::object>()> parse = [&] { return parse_body(asked.body); };
    const api_result<json::object> webhook = co_await async::compute_blocking(parse);
    if (!webhook)
        co_return webhook.error();
    if (sessions_.is_draining())
        co_return problem{503, "the server is shutting down"};
    const std::shared_ptr<runtime::deployment> deployed = deployments_.current();
    const webhook_receiver receiver{*deployed, sessions_.stored().alerts(), alerts_, metrics_};
    response told = co_await receiver.receive(*webhook, asked.sender.name);
    co_return answer(std::move(told));
}

api::reply api::state_of(request& asked, std::string id, int status) {
    api_result<session_summary> view = co_await sessions_.describe(id);
    if (!view)
        co_return view.error();
    if (!asked.sender.roles.contains("read"))
        *view = {view->id, view->state};
    response made = response::of(status, view->to_json());
    if (status == 201)
        made.headers = fmt::format("Location: /v1/sessions/{}\r\n", id);
    co_return answer(std::move(made));
}

} // namespace belay::frontends
