// What keeps a command from starting: exit 2, with the cause and the fix.
#include "tests/support/probe_site.hpp"

using namespace belay;
using namespace belay::test;

namespace {

struct start_site : probe_site {
    std::string start_error(const std::vector<std::string>& arguments = {"check"}) const {
        const auto ran = belay(arguments);
        BOOST_TEST(ran.exit_code == 2);
        BOOST_TEST(ran.out == "");
        return ran.err;
    }

    std::string start_error_for(const std::string& library) {
        deploy({R"({"name": "odd", "use": ")" + library + "\"}"});
        return start_error();
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(start, start_site)

BOOST_AUTO_TEST_CASE(a_library_that_cannot_be_a_plugin) {
    BOOST_TEST(
        contains(start_error_for("./libmissing.so"), "libmissing.so: there is no such file"));
    write("libtext.so", std::string(200, 'x'));
    BOOST_TEST(contains(start_error_for("./libtext.so"), "invalid ELF header; a plugin is"));
    BOOST_TEST(contains(start_error_for(fixture_plugin("no_entry")),
                        "does not export belay_plugin_entry"));
    BOOST_TEST(contains(start_error_for(fixture_plugin("wrong_abi")), "ABI version 99"));
    BOOST_TEST(contains(start_error_for(fixture_plugin("null_functions")), "all five functions"));
    BOOST_TEST(contains(start_error_for(fixture_plugin("setup_throws")),
                        "odd did not start: no licence key"));
    BOOST_TEST(contains(start_error_for(fixture_plugin("remote_schema")), "example.invalid/far"));
}

BOOST_AUTO_TEST_CASE(two_tools_of_one_name_need_a_prefix) {
    BOOST_TEST(contains(start_error_for(fixture_plugin("probe")),
                        "both probe and odd offer a tool named look; give one a `tool_prefix`"));
    deploy(
        {R"({"name": "odd", "tool_prefix": "odd_", "use": ")" + fixture_plugin("probe") + "\"}"});
    BOOST_TEST(has_fields(json::parse(call("odd_look", "{}").content()).as_object(),
                          R"({"tool": "odd_look", "base_tool": "look"})"));
}

BOOST_AUTO_TEST_CASE(every_misspelt_name_is_listed_with_the_nearest) {
    deploy({hook("watch", "PreToolUse", "", R"("matcher": "look|chnage")")},
           R"("permissions": {"tools": {"wrek": "deny"}}, "limts": {})",
           R"("tools": ["look", "change", "wreck", "mistery"])");
    const std::string said = start_error();
    for (const char* word :
         {"manifest.json:", "\"change\"?", "\"wreck\"?", "\"mystery\"?", "limits"})
        BOOST_TEST(contains(said, word));
}

BOOST_AUTO_TEST_CASE(a_matcher_that_matches_nothing_and_a_misspelt_config_key) {
    deploy({hook("watch", "PreToolUse", "", R"("matcher": "mcp__.*")")});
    BOOST_TEST(contains(start_error(), "matches no loaded tool"));
    deploy({});
    BOOST_TEST(contains(start_error({"check", "--set", "probe.gaurd=true"}), "\"guard\""));
}

BOOST_AUTO_TEST_CASE(misspelt_names_are_reported_even_if_a_plugin_does_not_load) {
    deploy({R"({"use": "fils"})"}, R"("permissions": {"tools": {"wrek": "deny", "grep": "ask"}})");
    const std::string said = start_error();
    BOOST_TEST(contains(said, "fils"));
    BOOST_TEST(contains(said, "wrek"));
    BOOST_TEST(lacks(said, "grep"));
}

BOOST_AUTO_TEST_CASE(a_plugin_whose_variable_is_not_set_does_not_start) {
    deploy({R"({"use": "mcp", "config": {"command": ["touch", "started", "${env:NOT_SET}"]}})"});
    const std::string said = start_error();
    BOOST_TEST(contains(said, "NOT_SET is not set"));
    BOOST_TEST(lacks(said, "did not start"));
    BOOST_TEST(!std::filesystem::exists(path("started")));
}

BOOST_AUTO_TEST_CASE(a_mistake_in_a_replay_file_is_named) {
    const std::string reply = R"({"type": "assistant", "text": "a"})"
                              "\n";
    for (const auto& [text, cause] : std::map<std::string, std::string>{
             {reply + R"({"type": "assistant",})", "replies:2: not valid JSON"},
             {reply + "{\"text\": \"caf\xE9\"}\n", "replies: line 2 is not UTF-8"},
             {std::string("\xFF\xFE{\0}\0", 6), "UTF-16"}}) {
        const std::string model = "replay/" + write("replies", text).native();
        BOOST_TEST(contains(start_error({"run", "--model", model, "go"}), cause));
    }
}

BOOST_AUTO_TEST_CASE(wrong_usage) {
    BOOST_TEST(
        contains(start_error({"chek", "-m", "coding"}), R"("chek"; the nearest is "check")"));
    BOOST_TEST(contains(start_error({"journal", "lst"}), R"("list"; see `belay journal --help`)"));
    BOOST_TEST(contains(start_error({"run", replay_option({})}), "no prompt"));
    BOOST_TEST(contains(start_error({"run", "go"}), "model"));
    BOOST_TEST(contains(start_error({"call", "look", "{text"}), "not valid JSON"));
    BOOST_TEST(contains(start_error({"check", "--colour"}), "--colour; see `belay check --help`"));
    BOOST_TEST(contains(start_error({"run", "--resume", "nothing", replay_option({})}),
                        "no session nothing"));
    env.erase("BELAY_MANIFEST");
    BOOST_TEST(contains(start_error(), "-m"));
}

BOOST_AUTO_TEST_CASE(check_lists_tools_and_the_chain_in_order) {
    deploy({hook("second", "PreToolUse"), hook("first", "PreToolUse", "", R"("before": "second")")},
           "", R"("tools": ["look", "wreck"])");
    const auto shown = belay({"check"});
    BOOST_TEST(contains(shown.out, "first → second"));
    BOOST_TEST(lacks(shown.out, "mystery"));
    const json::value listed = json::parse(belay({"check", "--json"}).out);
    BOOST_TEST(has_fields(listed.at_pointer("/tools/1").as_object(),
                          R"({"name": "wreck", "risk": "destructive", "permission": "deny"})"));
}

BOOST_AUTO_TEST_CASE(check_keeps_its_columns_beside_a_long_name) {
    const std::string prefix(30, 'x');
    deploy({}, "", R"("tool_prefix": ")" + prefix + R"(", "tools": ["look"])");
    BOOST_TEST(contains(belay({"check"}).out, "Tool" + std::string(prefix.size(), ' ') + " Risk"));
}

BOOST_AUTO_TEST_CASE(the_bundled_deployments_load_and_research_cannot_write) {
    for (const char* name : {"coding", "kubernetes", "research"}) {
        env["BELAY_MANIFEST"] = name;
        const auto checked = belay({"check"});
        BOOST_TEST(checked.exit_code == 0, name << ": " << checked.err);
    }
    BOOST_TEST(call("write_file", R"({"file_path": "a", "content": ""})").exit_code == 1);
    BOOST_TEST(
        contains(call("bash", R"({"command": "touch a"})").content(), "Denied by shell_guard"));
    BOOST_TEST(call("bash", R"({"command": "ls | wc -l"})").content().starts_with("0"));
}

BOOST_AUTO_TEST_CASE(the_sdk_example_works_as_a_plugin) {
    deploy({R"({"use": ")" + build_path("sdk/examples/libword_count.so").native() + "\"}"});
    write("workspace/poem", "so much depends");
    BOOST_TEST(call("word_count", R"({"file": "poem"})").content() == "3");
    BOOST_TEST(contains(call("look", R"({"file": ".env"})").content(), "Denied by word_count"));
}

BOOST_AUTO_TEST_SUITE_END()
