#include "support/text/text.hpp"
#include "tests/support/plugin_site.hpp"

using namespace belay;
using namespace belay::test;

BOOST_FIXTURE_TEST_SUITE(log_plugin, plugin_site)

BOOST_AUTO_TEST_CASE(has_one_line_for_each_call_whatever_its_outcome) {
    use_plugins(R"({"use": "files"}, {"use": "log", "config": {"file": "workspace/logs/calls"}})");
    write("workspace/a", "x");
    results_of({read_a, write_a, calls("no\nsuch", "{}"), calls("read_file", "{}")});
    const std::string log = read("workspace/logs/calls");
    const auto lines = support::split_lines(log);
    BOOST_TEST_REQUIRE(lines.size() == 4U, log);
    BOOST_TEST(contains(lines[0], "allow by permissions (read) -> ok: 3 bytes"));
    BOOST_TEST(contains(lines[1], "-> Denied by"));
    BOOST_TEST(contains(lines[2], "no\\nsuch not judged -> error:"));
    BOOST_TEST(contains(lines[3], "read_file not judged -> error:"));
    const auto erase = explain("write_file", R"({"file_path": "logs/calls", "content": ""})");
    BOOST_TEST(has_fields(erase.event("tool_decision"), R"({"decision": "deny"})"));
    BOOST_TEST(contains(erase.out, "protected"));
    BOOST_TEST(read("workspace/logs/calls") == log);
}

BOOST_AUTO_TEST_CASE(writes_to_the_hosts_log_if_no_file_is_set) {
    use_plugins(R"({"use": "files"}, {"use": "log"})");
    BOOST_TEST(
        contains(call("write_file", R"({"file_path": "a", "content": ""})").err, "-> Denied by"));
}

BOOST_AUTO_TEST_SUITE_END()
