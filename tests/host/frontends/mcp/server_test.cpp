// `belay mcp`, with the probe's tools behind it.
#include "support/fs/file.hpp"
#include "tests/support/probe_site.hpp"

#include <fmt/format.h>

#include <fcntl.h>
#include <sys/stat.h>

#include <csignal>

using namespace belay;
using namespace belay::test;

namespace {

constexpr std::string_view modern = R"("_meta": {)"
                                    R"("io.modelcontextprotocol/protocolVersion": "2026-07-28",)"
                                    R"("io.modelcontextprotocol/clientCapabilities": {}})";

std::string request(int id, std::string_view method, std::string_view params = {}) {
    return fmt::format(R"({{"jsonrpc": "2.0", "id": {}, "method": "{}", "params": {{{}}}}})", id,
                       method, params);
}

std::string tool(int id, std::string_view name, std::string_view arguments = {},
                 std::string_view meta = R"("_meta": {})") {
    return request(id, "tools/call",
                   fmt::format(R"("name": "{}", "arguments": {{{}}}, {})", name, arguments, meta));
}

std::string cancel(int id) {
    return fmt::format(
        R"({{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {{"requestId": {}}}}})",
        id);
}

struct mcp_site : probe_site {
    /// Sends the lines from a file, with no last line end, and keeps what comes back.
    void talk(const std::vector<std::string>& lines) {
        program_options options = belay_options({"mcp", "--json"});
        options.input = fmt::to_string(fmt::join(lines, "\r\n"));
        ended = program(options).wait();
        BOOST_TEST(ended.exit_code == 0, ended.err);
    }

    /// The same through a pipe that stays open until it is closed.
    program_options piped() {
        BOOST_REQUIRE(::mkfifo(path("pipe").c_str(), 0600) == 0);
        pipe = support::descriptor(::open(path("pipe").c_str(), O_RDWR | O_CLOEXEC));
        program_options options = belay_options({"mcp"});
        options.command.insert(options.command.begin(),
                               {"/bin/sh", "-c", R"(exec "$0" "$1" < ../pipe)"});
        return options;
    }

    void send(const std::string& line) const {
        BOOST_REQUIRE(support::write_all(pipe.get(), line + '\n'));
    }

    json::object response(int id) const {
        for (const json::object& message : ended.events())
            if (message.contains("id") && message.at("id") == id)
                return message;
        throw std::runtime_error(fmt::format("no response {} in {}{}", id, ended.out, ended.err));
    }

    json::object result_of(int id) const { return response(id).at("result").as_object(); }

    std::string text_of(int id, std::size_t block = 0) const {
        return json::value_to<std::string>(result_of(id).at("content").at(block).at("text"));
    }

    program_result journal() const {
        for (const auto& file : std::filesystem::directory_iterator(path("state/belay/sessions")))
            if (file.path().extension() == ".jsonl")
                return {.out = read_text(file)};
        return {};
    }

    program_result ended;
    support::descriptor pipe;
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(mcp_server, mcp_site)

BOOST_AUTO_TEST_CASE(a_legacy_client_gets_its_revision_or_the_newest) {
    talk({"\xEF\xBB\xBF" + request(1, "initialize", R"("protocolVersion": "2024-11-05")"),
          R"({"jsonrpc": "2.0", "method": "notifications/initialized"})", "",
          request(2, "initialize", R"("protocolVersion": "2030-01-01")"), request(3, "ping")});
    BOOST_TEST(has_fields(result_of(1), R"({"protocolVersion": "2024-11-05",
        "capabilities": {"tools": {}}, "serverInfo": {"name": "belay"}})"));
    BOOST_TEST(has_fields(result_of(2), R"({"protocolVersion": "2025-11-25"})"));
    BOOST_TEST(result_of(3).empty());
    BOOST_TEST(ended.events().size() == 3u);
}

BOOST_AUTO_TEST_CASE(a_modern_client_needs_no_handshake) {
    constexpr std::string_view named =
        R"("_meta": {{"io.modelcontextprotocol/protocolVersion": "{}"}})";
    talk({tool(1, "look", {}, modern), request(2, "server/discover", modern),
          request(3, "tools/list", modern),
          request(4, "tools/list", fmt::format(named, "2030-01-01")),
          request(5, "tools/list", fmt::format(named, "2026-07-28"))});
    BOOST_TEST(has_fields(result_of(1), R"({"resultType": "complete", "isError": false})"));
    BOOST_TEST(result_of(2).at("supportedVersions").at(0) == "2026-07-28");
    BOOST_TEST(has_fields(result_of(3), R"({"ttlMs": 0, "cacheScope": "private"})"));
    BOOST_TEST(has_fields(response(4),
                          R"({"error": {"code": -32022, "data": {"requested": "2030-01-01"}}})"));
    BOOST_TEST(has_fields(response(5), R"({"error": {"code": -32602}})"));
}

BOOST_AUTO_TEST_CASE(annotations_follow_the_risk_and_final_answer_is_not_offered) {
    deploy({}, R"("output_schema": {"type": "object"})");
    talk({request(1, "tools/list")});
    std::string seen;
    const json::object list = result_of(1);
    for (const json::value& offer : array_field(list, "tools"))
        seen += fmt::format("{} {} {}, ", text_field(offer.as_object(), "name"),
                            offer.at("annotations").at("readOnlyHint").as_bool(),
                            offer.at("annotations").at("destructiveHint").as_bool());
    BOOST_TEST(seen ==
               "look true false, change false false, mystery false true, wreck false true, ");
}

BOOST_AUTO_TEST_CASE(every_call_goes_through_the_gate_and_into_the_journal) {
    deploy({}, R"("permissions": {"destructive": "refuse"})");
    talk({tool(1, "change"), tool(2, "wreck"), tool(3, "look", R"("text": 7)"), tool(4, "lock"),
          tool(5, "look", R"("act": "print")")});
    BOOST_TEST(text_of(1).starts_with("Denied by permissions: it needs approval"));
    BOOST_TEST(text_of(2).starts_with("Denied by permissions:"));
    BOOST_TEST(text_of(3).starts_with("Invalid input"));
    for (const int id : {1, 2, 3})
        BOOST_TEST(has_fields(result_of(id), R"({"isError": true})"));
    BOOST_TEST(has_fields(response(4), R"({"error": {"code": -32602}})"));
    BOOST_TEST(lacks(ended.out, "stray"));
    BOOST_TEST(trace() == "+ - ");
    BOOST_TEST(journal().events("tool_decision").size() == 3u);
    BOOST_TEST(journal().events("tool_result").size() == 5u);
}

BOOST_AUTO_TEST_CASE(hooks_add_context_and_can_withhold_a_result) {
    env["KEY"] = "hunter2hunter2";
    deploy({hook("censor", "PostToolUse",
                 R"({"when": "private", "answer": {"decision": "refuse", "reason": "no"}},
                    {"answer": {"context": "mind hunter2hunter2"}})")},
           {}, R"("config": {"token": "${secret:KEY}"})");
    talk({tool(1, "look"), tool(2, "look", R"("text": "private")")});
    BOOST_TEST(text_of(1, 1) == "mind [secret:KEY]");
    BOOST_TEST(text_of(2) == "Refused by censor after the call ran: no");
    BOOST_TEST(has_fields(result_of(2), R"({"isError": true})"));
}

BOOST_AUTO_TEST_CASE(reads_run_together_and_all_else_alone_in_order) {
    deploy({hook("raiser", "PreToolUse", R"({"when": "0.2", "answer": {"risk": "write"}},
                                            {"answer": {}})")},
           R"("permissions": {"write": "allow"})");
    talk({tool(1, "look", R"("act": "meet", "text": "r")"),
          tool(2, "look", R"("act": "meet", "text": "r")"),
          tool(3, "change", R"("act": "spawn", "text": "sleep 0.1")"),
          tool(4, "look", R"("act": "spawn", "text": "sleep 0.2")"), tool(5, "look")});
    BOOST_TEST(trace() == "+r +r -r -r +sleep 0.1 -sleep 0.1 +sleep 0.2 -sleep 0.2 + - ");
}

BOOST_AUTO_TEST_CASE(progress_goes_to_a_client_that_asks_for_it) {
    talk({tool(1, "look", R"("act": "report")", R"("_meta": {"progressToken": "p"})"),
          tool(2, "look", R"("act": "report")")});
    BOOST_TEST(contains(ended.out, R"({"progressToken":"p","progress":1,"message":"half way"})"));
    BOOST_TEST(ended.events().size() == 3u);
}

BOOST_AUTO_TEST_CASE(a_cancelled_call_stops_and_gets_no_response) {
    deploy({}, R"("permissions": {"write": "allow"})");
    program serving(piped());
    send(tool(1, "change", R"("act": "wait_for_stop", "text": "a")"));
    BOOST_REQUIRE(eventually([this] { return trace() == "+a "; }));
    for (const std::string& line : {tool(2, "change", R"("text": "b")"), tool(1, "look"),
                                    request(3, "ping"), cancel(2), cancel(99), cancel(1)})
        send(line);
    pipe = support::descriptor();
    ended = serving.wait();
    BOOST_TEST(ended.exit_code == 0);
    BOOST_TEST(has_fields(response(1), R"({"error": {"code": -32600}})"));
    BOOST_TEST(result_of(3).empty());
    BOOST_TEST(ended.events().size() == 2u);
    BOOST_TEST(lacks(trace(), "b"));
    BOOST_TEST(journal().events("tool_result").size() == 2u);
}

BOOST_AUTO_TEST_CASE(a_signal_ends_it_with_its_calls_recorded) {
    program serving(piped());
    send(tool(1, "look", R"("act": "wait_for_stop")"));
    BOOST_REQUIRE(eventually([this] { return !trace().empty(); }));
    ::kill(serving.pid(), SIGTERM);
    BOOST_TEST(serving.wait().exit_code == 130);
    BOOST_TEST(journal().events("tool_result").size() == 1u);
}

BOOST_AUTO_TEST_CASE(a_bad_line_gets_its_error_and_the_next_is_served) {
    const std::vector<std::pair<std::string, int>> cases{
        {"{not json", -32700},
        {"\"caf\xE9\"", -32700},
        {std::string(100'000, '['), -32700},
        {std::string((std::size_t{16} << 20) + 1, 'x'), -32600},
        {"7", -32600},
        {"[]", -32600},
        {R"({"id": 1, "method": "ping"})", -32600},
        {R"({"jsonrpc": "2.0", "id": null, "method": "ping"})", -32600},
        {R"({"jsonrpc": "2.0", "id": 1, "method": "ping", "params": 1})", -32602},
        {request(1, "resources/list"), -32601},
        {request(1, "tools/list", R"("cursor": "x")"), -32602},
        {request(1, "tools/call", R"("name": "look", "arguments": [])"), -32602}};
    std::vector<std::string> lines(cases.size());
    std::ranges::transform(cases, lines.begin(), [](const auto& one) { return one.first; });
    lines.insert(lines.end(), {R"({"jsonrpc": "2.0", "id": 5, "result": {}})", request(2, "ping")});
    talk(lines);
    const std::vector<json::object> responses = ended.events();
    BOOST_TEST_REQUIRE(responses.size() == cases.size() + 1);
    for (std::size_t index = 0; index < cases.size(); ++index)
        BOOST_TEST(responses[index].at("error").at("code") == cases[index].second, index);
    BOOST_TEST(result_of(2).empty());
}

BOOST_AUTO_TEST_CASE(a_batch_is_answered_as_one) {
    talk({fmt::format("[{}, {}, {}]", tool(1, "look"), cancel(9), request(2, "ping"))});
    BOOST_TEST(json::parse(ended.out).as_array().size() == 2u);
}

BOOST_AUTO_TEST_CASE(more_calls_than_can_be_open_are_all_answered) {
    std::vector<std::string> lines;
    lines.reserve(600);
    for (int id = 0; id < 600; ++id)
        lines.push_back(tool(id, "look"));
    talk(lines);
    BOOST_TEST(ended.events().size() == lines.size());
    BOOST_TEST(lacks(ended.out, R"("isError":true)"));
}

BOOST_AUTO_TEST_SUITE_END()
