#include "client.hpp"

#include "content.hpp"

#include "support/json/json_text.hpp"

#include <set>

namespace belay::mcp {
namespace {

// How long to wait for an answer to `server/discover`, which some servers ignore. A server that is
// only slow to start still connects.
constexpr std::chrono::seconds stdio_probe_time{1};
constexpr std::chrono::seconds http_probe_time{5};

constexpr std::size_t max_tools = 10'000;
constexpr int max_rounds = 100;

/// A server can answer pings while all of its tools hang.
constexpr int max_abandoned_in_a_row = 2;

rpc_result discover(connection& link, const request_options& options) {
    link.revision = modern_revision;
    return link.request("server/discover", {}, options);
}

rpc_result initialize(connection& link, std::string_view offered, const request_options& options) {
    link.revision.clear();
    rpc_result answer = link.request("initialize", initialize_params(offered), options);
    if (!answer)
        return answer;
    link.revision = text_field(*answer, "protocolVersion");
    if (!is_legacy_revision(link.revision))
        return rpc_failure{
            rpc_failure::kind::rejected,
            fmt::format("it speaks the protocol revision \"{}\", and Belay speaks {} to {}",
                        link.revision, legacy_revisions.back(), modern_revision)};
    link.notify(notification("notifications/initialized"), options);
    return answer;
}

rpc_result negotiate(connection& link, clock::duration probe_time, const request_options& options) {
    request_options probe = options;
    probe.deadline = std::min(options.deadline, clock::now() + probe_time);
    rpc_result discovery = discover(link, probe);
    const auto chosen = choose_revision(discovery);
    if (!chosen)
        return rpc_failure{rpc_failure::kind::rejected, chosen.error().message};
    if (*chosen == modern_revision)
        return discovery;

    rpc_result handshake = initialize(link, *chosen, options);
    const bool was_slow = !discovery && discovery.error().how == rpc_failure::kind::abandoned;
    if (was_slow && !handshake && handshake.error().how == rpc_failure::kind::rejected) {
        discovery = discover(link, options);
        if (const auto late = choose_revision(discovery); late && *late == modern_revision)
            return discovery;
    }
    return handshake;
}

result<json::array> list_tools(connection& link, const request_options& options) {
    json::array tools;
    json::object params;
    std::set<std::string> cursors;
    while (true) {
        const rpc_result page = link.request("tools/list", params, options);
        if (!page && cursors.empty() && page.error().has_code(error_code::unknown_method))
            return tools;
        if (!page)
            return fail("tools/list failed: {}", page.error().message);
        const json::array& more = array_field(*page, "tools");
        tools.insert(tools.end(), more.begin(), more.end());
        if (tools.size() > max_tools || cursors.size() > max_tools)
            return fail("the server lists more than {} tools or pages", max_tools);

        const json::value& cursor = any_field(*page, "nextCursor");
        if (cursor.is_null()) // An empty string is a valid cursor.
            return tools;
        if (!cursors.insert(support::to_json_text(cursor)).second)
            return fail("the server's list of tools has no end: it gave the same cursor twice");
        params["cursor"] = cursor;
    }
}

/// Repeats the call while a server of the modern revision returns a state to continue from instead
/// of a result.
rpc_result call_until_complete(connection& link, json::object params,
                               const request_options& options) {
    for (int round = 0; round < max_rounds; ++round) {
        rpc_result answer = link.request("tools/call", params, options);
        const std::string_view type = answer ? text_field(*answer, "resultType") : "";
        if (type.empty() || type == "complete")
            return answer;
        if (type != "input_required")
            return rpc_failure{rpc_failure::kind::lost,
                               fmt::format("its result has the unknown type {}", type)};
        if (!object_field(*answer, "inputRequests").empty() || !answer->contains("requestState"))
            return rpc_failure{
                rpc_failure::kind::rejected,
                "it asks for input from a person or a model, which Belay does not give"};
        params["requestState"] = answer->at("requestState");
    }
    return rpc_failure{rpc_failure::kind::lost,
                       fmt::format("it has no result after {} rounds", max_rounds)};
}

std::string_view consequence(rpc_failure::kind how, risk admitted) {
    if (how == rpc_failure::kind::not_run)
        return "\nThe call did not run.";
    if (how == rpc_failure::kind::rejected || admitted == risk::read)
        return "";
    return "\nThe call is of unknown effect: check what it did before you repeat it.";
}

} // namespace

result<json::array> client::start() {
    const request_options options{.deadline = clock::now() + server_.startup_timeout};
    connection_ = connect(options);
    if (!connection_)
        return connection_.error();
    mirrors_headers_ = !server_.url.empty() && (*connection_)->revision == modern_revision;
    auto tools = list_tools(**connection_, options);
    if (!tools)
        return failure{server_.quoted(tools.error().message)};
    return tools;
}

tool_result client::call(const remote_tool& tool, const tool_call& call) {
    const auto failed = [&](const rpc_failure& cause) {
        return tool_result{.content = fmt::format("{} failed: {}{}", tool.full_name,
                                                  server_.quoted(cause.message),
                                                  consequence(cause.how, call.risk())),
                           .is_error = true,
                           .unknown_effect = cause.how != rpc_failure::kind::not_run &&
                                             cause.how != rpc_failure::kind::rejected};
    };
    const connection_result used = healthy_connection(call.stop_token());
    if (!used)
        return failed({rpc_failure::kind::not_run, used.error().message});

    std::unique_lock lock(mutex_);
    const int abandoned_before = abandoned_in_a_row_; // Calls that overlap count as one.
    lock.unlock();
    const rpc_result answer = call_until_complete(
        **used, {{"name", tool.own_name}, {"arguments", call.input()}},
        {.stop = call.stop_token(),
         .on_progress = [&call](std::string_view text) { call.host().progress(text); },
         .headers = mirror_arguments(tool.header_params, call.input())});
    const bool was_abandoned = !answer && answer.error().how == rpc_failure::kind::abandoned;
    lock.lock();
    if (connection_ && *connection_ == *used)
        abandoned_in_a_row_ = was_abandoned ? abandoned_before + 1 : 0;
    lock.unlock();

    if (!answer)
        return failed(answer.error());
    tool_result converted = read_tool_result(*answer);
    converted.content = server_.masked(std::move(converted.content), !converted.is_error);
    return converted;
}

client::connection_result client::connect(const request_options& options) {
    const bool is_local = server_.url.empty();
    const auto open = is_local ? start_process : open_session;
    std::shared_ptr<connection> made = open(host_, server_);
    rpc_result agreed =
        probes_ ? negotiate(*made, is_local ? stdio_probe_time : http_probe_time, options)
                : initialize(*made, legacy_revisions.front(), options);

    // Some legacy servers exit if the first request is not `initialize`.
    if (!agreed && probes_ && !made->is_healthy(options.stop)) {
        made = open(host_, server_);
        agreed = initialize(*made, legacy_revisions.front(), options);
    }
    if (!agreed && agreed.error().how == rpc_failure::kind::abandoned)
        return fail("`startup_timeout_s` has passed: {}", server_.quoted(agreed.error().message));
    if (!agreed)
        return failure{server_.quoted(agreed.error().message)};
    probes_ = made->revision == modern_revision;
    host_.log(log_level::debug, "speaking protocol revision " + made->revision);
    return made;
}

client::connection_result client::healthy_connection(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    if (!std::exchange(is_reconnecting_, true))
        reconnector_ = std::jthread([this](const std::stop_token& closing) { reconnect(closing); });
    const unsigned before = reconnections_;
    reconnected_.wait(lock, stop, [&] { return reconnections_ != before; });
    if (stop.stop_requested())
        return fail("it was cancelled");
    return connection_;
}

void client::reconnect(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    connection_result old = connection_;
    const bool is_stuck = abandoned_in_a_row_ >= max_abandoned_in_a_row;
    lock.unlock();

    if (!old || is_stuck || !(*old)->is_healthy(stop)) {
        lock.lock();
        connection_ = fail("the server is being started again");
        abandoned_in_a_row_ = 0;
        lock.unlock();
        old = {}; // It ends here, or with the last call that still waits on it.
        host_.log(log_level::info, "connecting to the server again");
        const connection_result fresh =
            connect({.stop = stop, .deadline = clock::now() + server_.startup_timeout});
        lock.lock();
        connection_ =
            fresh ? fresh : fail("the server did not start again: {}", fresh.error().message);
    } else {
        lock.lock();
    }
    is_reconnecting_ = false;
    ++reconnections_;
    reconnected_.notify_all();
}

} // namespace belay::mcp
