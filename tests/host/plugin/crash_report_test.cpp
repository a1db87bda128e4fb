// A plugin that crashes in the host's own process.
#include "tests/support/probe_site.hpp"

#include <fmt/core.h>

#include <csignal>

namespace belay::test {

BOOST_FIXTURE_TEST_SUITE(crash_report, probe_site)

BOOST_AUTO_TEST_CASE(it_names_the_plugin_and_the_fix) {
    deploy({fmt::format(R"({{"use": "{}", "name": "frail"}})", fixture_plugin("crasher"))});
    for (const char* input : {R"({"how": "abort"})", R"({"how": "abort in_hook"})"}) {
        const program_result ran = call("crash", input);
        BOOST_TEST(ran.exit_code == -SIGABRT);
        BOOST_TEST(contains(ran.err, "the plugin frail crashed"));
        BOOST_TEST(contains(ran.err, R"("isolation": "process")"));
    }
}

BOOST_AUTO_TEST_CASE(a_crash_while_loading_names_the_librarys_file) {
    deploy({fmt::format(R"({{"use": "{}"}})", fixture_plugin("aborts_on_load"))});
    const program_result ran = belay({"check"});
    BOOST_TEST(ran.exit_code == -SIGABRT);
    BOOST_TEST(contains(ran.err, "libaborts_on_load.so crashed"));
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
