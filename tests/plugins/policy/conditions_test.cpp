#include "policy/condition_pool.hpp"
#include "tests/support/checks.hpp"

#include <thread>

namespace belay::test {

using policy::jq_conditions;
using policy::truth;

BOOST_AUTO_TEST_SUITE(conditions)

BOOST_AUTO_TEST_CASE(count_their_true_outputs) {
    const auto input = json::parse(R"({"n": 2.5, "list": [1, 5], "text": "a\u0000é"})").as_object();
    const std::vector<std::pair<std::string, truth>> cases{
        {".n > 2", truth::all},
        {".missing", truth::none},
        {"empty", truth::none},
        {"0 # zero is true", truth::all},
        {".list[] > 2", truth::some},
        {R"(.text == "a\u0000é" and (.text | test("^A"; "i")))", truth::all},
        {"def twice: . * 2; .n | twice == 5", truth::all}};
    std::vector<std::string> expressions(cases.size());
    std::ranges::transform(cases, expressions.begin(), [](const auto& each) { return each.first; });
    auto compiled = jq_conditions::compile(expressions);
    BOOST_REQUIRE(compiled);
    compiled->set_input(input);
    for (std::size_t index = 0; index < cases.size(); ++index)
        BOOST_TEST((*compiled->evaluate(index, {}) == cases[index].second), expressions[index]);
}

BOOST_AUTO_TEST_CASE(must_be_complete_expressions_and_read_only_their_input) {
    const std::map<std::string, std::string> cases{
        {".a >", "syntax error"},
        {".a) or (.b", "syntax error"},
        {"# only a comment", "syntax error"},
        {"nothing_such", "nothing_such/0 is not defined"},
        {"env.HOME", "env is not available"},
        {"[inputs]", "inputs is not available"},
        {"halt_error(1)", "halt_error is not available"},
        {R"("a" | modulemeta)", "modulemeta is not available"},
        {R"(import "a" as $a; $a)", "syntax error"},
        {std::string("true\0", 5), "NUL"}};
    for (const auto& [expression, message] : cases) {
        const auto compiled = jq_conditions::compile({&expression, 1});
        BOOST_TEST(
            contains(compiled ? "compiled: " + expression : compiled.error().message, message));
    }
    for (const std::string failing : {"$ENV.PATH", "error(null)", ".absent | error"})
        BOOST_TEST(!jq_conditions::compile({&failing, 1})->evaluate(0, {}), failing);
}

BOOST_AUTO_TEST_CASE(can_be_stopped_and_used_again) {
    auto compiled = jq_conditions::compile(std::vector<std::string>{"until(false; .)", "true"});
    for (const int delay : {0, 20}) {
        std::stop_source stop;
        const std::jthread stopper([&] {
            std::this_thread::sleep_for(std::chrono::milliseconds(delay));
            stop.request_stop();
        });
        BOOST_TEST(!compiled->evaluate(0, stop.get_token()));
        BOOST_TEST((*compiled->evaluate(1, {}) == truth::all));
    }
}

BOOST_AUTO_TEST_CASE(a_busy_program_blocks_nobody) {
    const std::vector<std::string> expressions{".a"};
    policy::condition_pool pool(expressions, std::move(*jq_conditions::compile(expressions)));
    policy::condition_pool::lease first(pool);
    first->set_input({{"a", true}});
    policy::condition_pool::lease second(pool);
    second->set_input({{"a", false}});
    BOOST_TEST((*first->evaluate(0, {}) == truth::all && *second->evaluate(0, {}) == truth::none));
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
