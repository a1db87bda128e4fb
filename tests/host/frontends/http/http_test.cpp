#include "frontends/http/request_parser.hpp"
#include "tests/host/frontends/served_site.hpp"
#include "tests/support/sanitizers.hpp"

#include <sys/resource.h>

namespace belay::test {
namespace {

std::string head_with(std::string_view headers) {
    return fmt::format("POST /v1/sessions HTTP/1.1\r\nAuthorization: Bearer {}\r\n{}\r\n",
                       api_token, headers);
}

int status_of(int port, std::string_view bytes) {
    client caller(port);
    caller.send(bytes);
    return caller.read().status;
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(http, served_site)

BOOST_AUTO_TEST_CASE(it_does_not_start_without_what_it_needs) {
    serve({says("done")});
    const std::string taken = fmt::format("--listen=127.0.0.1:{}", port);
    for (const auto& [option, complaint] : {std::pair(taken.c_str(), "in use"),
                                            {"--listen=8080", "HOST:PORT"},
                                            {"--listen=127.0.0.1:65536", "HOST:PORT"},
                                            {"--max-sessions=0", "--max-sessions"},
                                            {"--drain=nan", "--drain"},
                                            {"--listen=127.0.0.1:0", "no model"}}) {
        const program_result refused = belay({"serve", option});
        BOOST_TEST(refused.exit_code == 2);
        BOOST_TEST(contains(refused.err, complaint));
    }
    env["BELAY_TOKEN"] = " \n";
    BOOST_TEST(contains(belay({"serve"}).err, "set BELAY_TOKEN"));
    env["BELAY_TOKEN"] = "fifteen-letters";
    BOOST_TEST(contains(belay({"serve"}).err, "at least 16 characters"));
    env.erase("BELAY_TOKEN");
    BOOST_TEST(belay({"serve"}).exit_code == 2);
}

BOOST_AUTO_TEST_CASE(every_route_of_the_openapi_file_exists_and_is_guarded_as_it_says) {
    env["BELAY_TOKEN"] += "\n";
    serve({says("done")});
    const json::object described = get("/openapi.json").fields();
    BOOST_TEST(object_field(described, "paths").size() == 12);
    for (const auto& route : object_field(described, "paths")) {
        std::string target(route.key());
        std::erase_if(target, [](char c) { return c == '{' || c == '}'; });
        for (const auto& operation : route.value().as_object()) {
            const std::string_view method = operation.key() == "get" ? "GET" : "POST";
            const int expected = operation.value().as_object().contains("security") ? 200 : 401;
            for (const std::string_view given :
                 {"", "Bearer", "Bearer token-of-the-test", "Basic token-of-the-tests"})
                BOOST_TEST(
                    status_of(port, fmt::format("{} {} HTTP/1.1\r\nAuthorization: {}\r\n\r\n",
                                                method, target, given)) == expected);
            client caller(port);
            caller.request(method, target);
            const api_response answer = caller.read();
            BOOST_TEST((answer.status != 401 && answer.status != 405));
            BOOST_TEST(lacks(answer.body, "there is no such route"));
        }
    }
    BOOST_TEST(get("/v2").status == 404);
    BOOST_TEST(get("/v1/alerts").headers.at("allow") == "POST");
}

BOOST_AUTO_TEST_CASE(an_id_is_never_a_path) {
    serve({says("done")});
    const std::string route = start_session();
    await_state(route, "idle");
    const std::string outside = write("state/belay/other.jsonl", journal_of(route));
    write("workspace/here.jsonl", journal_of(route));
    for (const std::string id :
         {"..%2Fother", "..%2Fother.jsonl", "here.jsonl", "..", "%00", "none"}) {
        BOOST_TEST(get("/v1/sessions/" + id).status == 404);
        BOOST_TEST(get("/v1/sessions/" + id + "/events").status == 404);
        BOOST_TEST(post("/v1/sessions/" + id + "/prompts", R"({"prompt": "x"})").status == 404);
    }
    BOOST_TEST(read_text(outside) == journal_of(route));
}

BOOST_AUTO_TEST_CASE(bad_requests_are_told_why_and_start_nothing) {
    serve({says("done")}, {"--max-body-bytes=1000"});
    for (const std::string_view body :
         {"", "[]", "{", "{}", R"({"prompt": 1})", R"({"prompt": " "})", R"({"prompt": "\u0000"})",
          "{\"prompt\": \"caf\xE9\"}", R"({"prompt": "x", "model": "y"})"}) {
        const api_response refused = post("/v1/sessions", body);
        BOOST_TEST(refused.status == 400);
        BOOST_TEST(refused.fields().contains("error"));
    }
    BOOST_TEST(post("/v1/sessions", std::string(4 << 20, ' ')).status == 413);
    BOOST_TEST(status_of(port, head_with("Content-Length: 99999999999999\r\n")) == 413);
    BOOST_TEST(status_of(port, head_with("Transfer-Encoding: chunked\r\n") + "fffff\r\n" +
                                   std::string(2000, ' ')) == 413);
    BOOST_TEST(status_of(port, head_with("Transfer-Encoding: gzip\r\n")) == 400);
    BOOST_TEST(status_of(port, head_with("X: " + std::string(20000, 'x') + "\r\n")) == 431);
    BOOST_TEST(status_of(port, "\x16\x03\x01 no HTTP\r\n\r\n") == 400);
    BOOST_TEST(get("/v1/sessions").fields().at("sessions").as_array().empty());
}

BOOST_AUTO_TEST_CASE(a_connection_carries_many_requests) {
    serve({says("done")});
    client caller(port);
    caller.request("POST", "/v1/sessions", "\xEF\xBB\xBF{\"prompt\":\r\n\"привет\"}");
    caller.request("GET", "/healthz");
    BOOST_TEST(caller.read().status == 201);
    BOOST_TEST(caller.read().status == 200);
}

BOOST_AUTO_TEST_CASE(a_request_may_be_split_anywhere) {
    const std::string bytes = "POST /a%20b/c?d=e%26 HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n"
                              "2\r\nab\r\n1\r\nc\r\n0\r\n\r\nnext";
    for (std::size_t size = 1; size <= bytes.size(); ++size) {
        frontends::request_parser parser(3);
        std::string input;
        bool has_head = false;
        for (std::size_t at = 0; at < bytes.size(); at += size) {
            input += bytes.substr(at, size);
            has_head = has_head || *parser.feed_head(input);
            BOOST_TEST((!has_head || parser.feed_body(input)));
        }
        BOOST_TEST(parser.head().path == (std::vector<std::string>{"a b", "c"}));
        BOOST_TEST(parser.head().query.at("d") == "e&");
        BOOST_TEST(parser.take_body() == "abc");
        BOOST_TEST(input == "next");
    }
}

BOOST_AUTO_TEST_CASE(a_slow_header_or_body_times_out) {
    serve({says("done")}, {"--client-timeout=1", "--max-connections=1"});
    client silent(port);
    silent.send("GET /hea");
    BOOST_TEST(status_of(port, head_with("Content-Length: 10\r\n") + "{") == 408);
    BOOST_TEST(silent.read().status == 0);
}

BOOST_AUTO_TEST_CASE(event_streams_leave_room_for_other_requests) {
    serve({calls("change", "{}")}, {"--max-connections=2"});
    const std::string route = start_session();
    client reader(port);
    reader.request("GET", route + "/events");
    reader.read("approval_request");
    BOOST_TEST(get(route + "/events").status == 429);
}

BOOST_AUTO_TEST_CASE(it_accepts_again_after_running_out_of_descriptors,
                     *boost::unit_test::precondition([](auto) {
                         return !sanitizer_rules_out("a server with no descriptor left");
                     })) {
    serve({says("done")});
    client first(port);
    const auto has_failed = [&] {
        first.request("GET", "/metrics");
        return lacks(first.read().body, "belay_http_accept_failures_total 0\n");
    };
    BOOST_TEST(!has_failed());
    rlimit usual{};
    ::prlimit(server->pid(), RLIMIT_NOFILE, nullptr, &usual);
    const rlimit tight{3, usual.rlim_max};
    BOOST_REQUIRE(::prlimit(server->pid(), RLIMIT_NOFILE, &tight, nullptr) == 0);
    client second(port);
    second.request("GET", "/healthz");
    BOOST_TEST(eventually(has_failed));
    first.request("POST", "/v1/sessions", R"({"prompt": "go"})");
    BOOST_TEST(first.read().status == 503);
    ::prlimit(server->pid(), RLIMIT_NOFILE, &usual, nullptr);
    BOOST_TEST(second.read().status == 200);
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
