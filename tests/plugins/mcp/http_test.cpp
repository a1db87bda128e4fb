// The plugin in `belay`, with a scripted server on loopback.
#include "support/json/json_text.hpp"
#include "support/wire/mcp_wire.hpp"
#include "tests/support/http_server.hpp"
#include "tests/support/site.hpp"

#include <fmt/format.h>

#include <atomic>
#include <mutex>

using namespace belay;
using namespace belay::test;

namespace {

constexpr std::string_view event_head =
    "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream; charset=utf-8\r\n\r\n";

constexpr std::string_view tools = R"({"tools": [
  {"name": "act", "inputSchema": {"properties": {
    "region": {"type": "string", "x-mcp-header": "Region"}}}},
  {"name": "odd", "inputSchema": {"properties": {"n": {"type": "number", "x-mcp-header": "N"}}}}]})";

json::object body_of(const received_request& request) {
    return request.body.empty() ? json::object() : json::parse(request.body).as_object();
}

std::string response(const json::value& id, std::string_view fields) {
    return support::to_json_text(mcp::success(id, json::parse(fields).as_object()));
}

std::string text_result(const json::value& id) {
    return response(id, R"({"content": [{"type": "text", "text": "fine"}]})");
}

struct http_site : site {
    using script = std::function<void(const json::value& id, responder&)>;

    /// Each script answers one call, or one GET. Later calls succeed.
    void deploy(std::vector<script> given, std::string_view keys = {}) {
        deploy_url(server.url(), keys);
        const std::scoped_lock lock(mutex);
        scripts = std::move(given);
    }

    script next_script() {
        const std::scoped_lock lock(mutex);
        return steps < scripts.size() ? scripts[steps++] : nullptr;
    }

    void deploy_url(std::string_view url, std::string_view keys = {}) {
        use_manifest(fmt::format(R"({{"version": 1, "permissions": {{"unknown": "allow"}},
            "plugins": [{{"use": "mcp", "name": "s", "config": {{"url": "{}/mcp?key=in-the-query",
                          "headers": {{"Authorization": "Bearer hunter2hunter2"}}}}, {}}}]}})",
                                 url, keys));
    }

    void answer(const received_request& request, responder& client) {
        const json::object message = body_of(request);
        const std::string_view method = text_field(message, "method");
        const json::value& id = any_field(message, "id");
        if (method == "server/discover" && is_modern)
            return client.reply(200, response(id, R"({"supportedVersions": ["2026-07-28"]})"));
        if (method == "server/discover")
            return client.reply(400, "no session");
        if (method == "initialize")
            return client.reply(200, response(id, R"({"protocolVersion": "2025-06-18"})"),
                                fmt::format("Mcp-Session-Id: s{}\r\n", ++sessions));
        if (method == "tools/list")
            return client.reply(200, response(id, tools));
        if (method == "ping")
            return client.reply(has_forgotten ? 404 : 200, response(id, "{}"));
        if (method != "tools/call" && request.method != "GET")
            return client.reply(202, "");
        if (const script next = next_script())
            return next(id, client);
        client.reply(200, text_result(id));
    }

    /// Requests with this JSON-RPC or HTTP method.
    std::vector<received_request> received(std::string_view method) const {
        std::vector<received_request> requests = server.requests();
        std::erase_if(requests, [&](const received_request& request) {
            return request.method != method && text_field(body_of(request), "method") != method;
        });
        return requests;
    }

    /// The result of a call that must fail, and after which the next must work.
    std::string failure_before_recovery() const {
        const auto results = run({calls("mcp__s__act", "{}"),
                                  calls("mcp__s__act", R"({"region": "b"})"), says("ok")})
                                 .events("tool_result");
        BOOST_TEST(has_fields(results.at(0), R"({"is_error": true})"));
        BOOST_TEST(has_fields(results.at(1), R"({"content": "fine"})"));
        BOOST_TEST(received("tools/call").size() == 2u);
        return std::string(text_field(results.at(0), "content"));
    }

    std::atomic<bool> is_modern = false;
    std::atomic<bool> has_forgotten = false;
    std::atomic<int> sessions = 0;
    std::mutex mutex; // Guards the next two.
    std::size_t steps = 0;
    std::vector<script> scripts;
    http_server server{std::bind_front(&http_site::answer, this)};
};

void stall(const json::value&, responder& client) {
    client.stall();
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(over_http, http_site)

BOOST_AUTO_TEST_CASE(a_legacy_session_id_is_sent_with_each_request_and_then_deleted) {
    deploy({});
    BOOST_TEST(call("mcp__s__odd", "{}").content() == "fine");
    BOOST_TEST(!received("initialize").at(0).headers.contains("mcp-protocol-version"));
    for (const char* method : {"notifications/initialized", "tools/list", "tools/call", "DELETE"}) {
        auto headers = received(method).at(0).headers;
        BOOST_TEST(headers["mcp-session-id"] == "s1");
        BOOST_TEST(headers["mcp-protocol-version"] == "2025-06-18");
        BOOST_TEST(headers["authorization"] == "Bearer hunter2hunter2");
        BOOST_TEST(headers["accept"] == "application/json, text/event-stream");
    }
}

BOOST_AUTO_TEST_CASE(a_modern_request_is_mirrored_in_its_headers) {
    is_modern = true;
    deploy({});
    const program_result called = call("mcp__s__act", R"({"region": "line1\nline2"})");
    BOOST_TEST(called.content() == "fine");
    BOOST_TEST(contains(called.err, "mcp__s__odd is left out"));
    auto headers = received("tools/call").at(0).headers;
    BOOST_TEST(headers["mcp-protocol-version"] == "2026-07-28");
    BOOST_TEST(headers["mcp-method"] == "tools/call");
    BOOST_TEST(headers["mcp-name"] == "act");
    BOOST_TEST(headers["mcp-param-region"] == "=?base64?bGluZTEKbGluZTI=?=");
    BOOST_TEST(server.requests().size() == 3u);
}

BOOST_AUTO_TEST_CASE(a_stream_brings_progress_and_requests_and_is_resumed_where_it_ended) {
    const auto call_id = std::make_shared<std::atomic<std::int64_t>>();
    deploy({[call_id](const json::value& id, responder& client) {
                *call_id = id.as_int64();
                client.send(event_head);
                client.send("id: e1\nretry: 10\ndata:\n\n"
                            R"(data: {"jsonrpc": "2.0", "id": "p", "method": "ping"})"
                            "\n\nid: e2\n");
                client.send(fmt::format(
                    "data: {}\n\nid: e3\ndata: {{\"cut",
                    support::to_json_text(mcp::notification(
                        "notifications/progress", {{"progressToken", id}, {"progress", 3}}))));
                client.hang_up();
            },
            [call_id](const json::value&, responder& client) {
                client.send(
                    fmt::format("{}data: {}\n\n", event_head, text_result(call_id->load())));
                client.stall();
            }});
    const program_result called = call("mcp__s__act", "{}");
    BOOST_TEST(called.content() == "fine");
    BOOST_TEST(has_fields(called.event("tool_progress"), R"({"text": "3"})"));
    BOOST_TEST(received("GET").at(0).headers.at("last-event-id") == "e2");
    BOOST_TEST(received("POST").back().body == R"({"jsonrpc":"2.0","id":"p","result":{}})");
}

BOOST_AUTO_TEST_CASE(an_ended_session_is_opened_again) {
    deploy({[](const json::value&, responder& client) { client.reply(404, ""); }});
    BOOST_TEST(contains(failure_before_recovery(), "did not run"));
    BOOST_TEST(received("tools/call").at(1).headers.at("mcp-session-id") == "s2");
}

BOOST_AUTO_TEST_CASE(an_interrupted_call_is_not_resent_and_the_next_opens_a_new_session) {
    deploy({[this](const json::value&, responder& client) {
        has_forgotten = true;
        client.hang_up();
    }});
    BOOST_TEST(contains(failure_before_recovery(), "unknown effect"));
    BOOST_TEST(sessions == 2);
}

BOOST_AUTO_TEST_CASE(a_reply_that_is_not_json_rpc_fails_only_its_call) {
    deploy({[](const json::value&, responder& client) { client.reply(200, "<html>"); }});
    BOOST_TEST(contains(failure_before_recovery(), "no JSON-RPC response: <html>"));
    BOOST_TEST(sessions == 1);
}

BOOST_AUTO_TEST_CASE(a_legacy_server_is_told_of_a_cancellation) {
    deploy({stall}, R"("timeout_s": 2)");
    BOOST_TEST(contains(failure_before_recovery(), "timed out"));
    BOOST_TEST(body_of(received("notifications/cancelled").at(0))["params"].at("requestId") ==
               body_of(received("tools/call").at(0))["id"]);
}

BOOST_AUTO_TEST_CASE(a_modern_server_only_sees_the_stream_close) {
    is_modern = true;
    deploy({stall}, R"("timeout_s": 2)");
    BOOST_TEST(contains(failure_before_recovery(), "timed out"));
    BOOST_TEST(received("notifications/cancelled").empty());
}

BOOST_AUTO_TEST_CASE(errors_name_the_cause_and_no_credential) {
    const http_server echoing([](const received_request& request, responder& client) {
        client.reply(401, "bad token " + request.headers.at("authorization").substr(7));
    });
    for (const auto& [url, cause] : {std::pair(echoing.url(), "bad token [Authorization]"),
                                     {refusing_url(), "cannot connect"}}) {
        deploy_url(url);
        const program_result checked = belay({"check"});
        BOOST_TEST(checked.exit_code == 2);
        BOOST_TEST(contains(checked.err, cause));
        BOOST_TEST(lacks(checked.err, "hunter2"));
        BOOST_TEST(lacks(checked.err, "in-the-query"));
    }
}

BOOST_AUTO_TEST_SUITE_END()
