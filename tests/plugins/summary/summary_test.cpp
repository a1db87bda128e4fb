#include "tests/support/plugin_site.hpp"

using namespace belay;
using namespace belay::test;

BOOST_FIXTURE_TEST_SUITE(summary_plugin, plugin_site)

BOOST_AUTO_TEST_CASE(counts_and_does_not_guess_a_cost) {
    const auto note = [&](std::string_view price) {
        const model_server server({read_a, write_a, says("done")});
        use_manifest(fmt::format(
            R"({{"version": 1, "models": [{}], "plugins": [{{"use": "files"}}, {{"use": "summary"}}]}})",
            server.entry("openai", "scripted", price)));
        return field_or<std::string>(belay({"run", "--json", "go"}).event("note"), "text");
    };
    BOOST_TEST(note("") ==
               "3 steps, 2 calls, 1 denial, 1 error; 30 tokens in, 15 out; cost unknown");
    BOOST_TEST(contains(note(R"(, "price": {"input": 100, "output": 1000})"), "cost $0.0180"));
}

BOOST_AUTO_TEST_SUITE_END()
