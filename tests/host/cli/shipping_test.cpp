// Plugins by name, `inspect`, and the record of which code runs.
#include "support/secrets/sha256.hpp"
#include "tests/support/plugin_site.hpp"

namespace belay::test {
namespace {

struct shipping_site : plugin_site {
    const std::string library = read_text(fixture_plugin("probe"));
    const std::string hash = support::sha256_hex(library);
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(shipping, shipping_site)

BOOST_AUTO_TEST_CASE(a_name_is_found_in_the_users_folder_and_its_hash_recorded) {
    write("home/.local/share/belay/plugins/libmine.so", library);
    write("home/.local/share/belay/plugins/libplan.so", "cannot take a bundled plugin's place");
    use_plugins(R"({"use": "mine", "isolation": "process"}, {"use": "plan"})");
    BOOST_TEST(contains(belay({"check"}).out, hash));

    const json::object start = run({says("done")}).event("session_start");
    BOOST_TEST(contains(belay({"--version"}).out, start.at("host_version").as_string()));
    BOOST_TEST(has_fields(start, fmt::format(R"({{"provenance": {{
        "mine": {{"sha256": "{}", "isolation": "process", "sandbox": null}},
        "plan": {{"isolation": "none"}}}}}})",
                                             hash)));
    BOOST_TEST(start.at("provenance").at("plan").at("version") == start.at("host_version"));
}

BOOST_AUTO_TEST_CASE(a_name_is_never_found_in_the_working_directory) {
    for (const char* folder : {"workspace", "workspace/belay/plugins"})
        write(fmt::format("{}/libmine.so", folder), library);
    env["XDG_DATA_HOME"] = ".";
    use_plugins(R"({"use": "mine"})");
    BOOST_TEST(
        contains(belay({"check"}).err, "no libmine.so in /usr/local/lib/belay/site-plugins"));
}

BOOST_AUTO_TEST_CASE(inspect_describes_a_library) {
    const program_result shown = belay({"inspect", fixture_plugin("probe")});
    BOOST_TEST(shown.exit_code == 0, shown.err);
    BOOST_TEST(contains(shown.out, hash));
    BOOST_TEST(contains(belay({"inspect", "plan"}).out, "todo_write (read)"));
}

BOOST_AUTO_TEST_CASE(inspect_lists_hooks_once_it_has_a_config) {
    const program_result without = belay({"inspect", "policy"});
    BOOST_TEST(contains(without.out, "max_calls"));
    BOOST_TEST(contains(without.err, "--config"));
    const program_result with =
        belay({"inspect", "policy", "--json", "--config", R"({"rules": []})"});
    BOOST_TEST(has_fields(json::parse(with.out).as_object(), R"({"hooks": ["PreToolUse"]})"));
    BOOST_TEST(belay({"inspect", "policy", "--config", R"({"rules": 1})"}).exit_code == 2);
}

BOOST_AUTO_TEST_CASE(inspect_survives_a_library_that_crashes) {
    BOOST_TEST(belay({"inspect", fixture_plugin("aborts_on_load")}).exit_code == 2);
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
