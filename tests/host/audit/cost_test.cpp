// `belay journal cost`, end to end.
#include "tests/host/model/rig.hpp"

namespace belay::test {
namespace {

std::string charge(std::string_view day, std::string_view model, std::string_view cost,
                   std::string_view id, std::string_view type = "assistant") {
    return fmt::format(R"({{"type":"{}","time":"2024-03-{}T10:00:00Z","model":"{}","cost_usd":{},)"
                       R"("usage":{{"input_tokens":100,"output_tokens":10}},"request_id":"{}"}})"
                       "\n",
                       type, day, model, cost, id);
}

struct two_sessions : site {
    two_sessions() {
        write("state/belay/sessions/one.jsonl",
              charge("01", "smart", "0.1", "a&b") +
                  charge("02", "smart", "0.2", "b", "compaction") +
                  charge("02", "smart", "0.3", "", "result"));
        write("state/belay/sessions/two.jsonl", charge("02", "odd\\u001b[2J", "null", "c"));
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(journal_cost, two_sessions)

BOOST_AUTO_TEST_CASE(totals_by_model_and_day) {
    const program_result all = belay({"journal", "cost", "--json"});
    BOOST_TEST(all.exit_code == 0);
    BOOST_TEST(has_fields(json::parse(all.out).as_object(), R"({"sessions":2,"replies":3,
        "cost_usd":null,"known_cost_usd":0.3,"usage":{"input_tokens":300},
        "by_model":{"smart":{"cost_usd":0.3}},"by_day":{"2024-03-02":{"smart":{"cost_usd":0.2}}}})"));

    const std::string table = belay({"journal", "cost"}).out;
    BOOST_TEST(contains(table, "$0.300000 + 1 unpriced"));
    BOOST_TEST(lacks(table, "\x1b"));
    BOOST_TEST(lacks(belay({"journal", "cost", "one", "one"}).out, "odd"));
    BOOST_TEST(belay({"journal", "cost", "three"}).exit_code == 2);
}

BOOST_AUTO_TEST_CASE(a_damaged_journal_is_named_and_the_rest_still_count) {
    write("state/belay/sessions/bad.jsonl", "not json\n");
    const program_result report = belay({"journal", "cost"});
    BOOST_TEST(report.exit_code == 1);
    BOOST_TEST(contains(report.err, "bad.jsonl:1"));
    BOOST_TEST(contains(report.out, "2 sessions"));
}

BOOST_AUTO_TEST_CASE(each_call_is_compared_with_the_proxys_row) {
    write("state/belay/sessions/three.jsonl", charge("03", "smart", "0.4", "unlogged"));
    const http_server proxy([](const received_request&, responder& back) {
        back.reply(200, R"([{"request_id":"a&b","spend":0.1}, {"request_id":"b","spend":0.25},
                            {"request_id":"c","spend":1}])");
    });
    env["LITELLM_API_KEY"] = "sk-master";
    const program_result report =
        belay({"journal", "cost", "--json", "--spend-logs", proxy.url() + "/v1/"});
    BOOST_TEST(report.exit_code == 1);
    BOOST_TEST(has_fields(json::parse(report.out).as_object(), R"({"spend_logs":
        {"equal":1,"different":1,"missing":1,"unpriced":1,"spend_usd":1.35}})"));
    BOOST_TEST(proxy.requests().at(0).target == "/spend/logs?request_id=a%26b");
    BOOST_TEST(proxy.requests().at(0).headers.at("authorization") == "Bearer sk-master");
    BOOST_TEST(belay({"journal", "cost", "two", "--spend-logs", proxy.url()}).exit_code == 0);
}

BOOST_AUTO_TEST_CASE(a_proxys_error_is_shown_without_the_key) {
    const model_server proxy({recording("litellm-spend-logs").step(), fails(401, "bad sk-master")});
    env["KEY"] = "sk-master";
    for (const char* cause : {"Database not connected", "bad [secret:KEY]"}) {
        const program_result report =
            belay({"journal", "cost", "--spend-logs", proxy.url(), "--api-key-env", "KEY"});
        BOOST_TEST(report.exit_code == 1);
        BOOST_TEST(contains(report.err, cause));
    }
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
