// Through the built `belay`. Whatever could run here would touch only the scratch folder.
#include "tests/support/site.hpp"

#include <fmt/core.h>

#include <filesystem>

namespace belay::test {
namespace {

std::string bash_input(std::string_view command) {
    return json::serialize(json::object{{"command", command}});
}

struct guarded_site : site {
    guarded_site() {
        use_manifest(R"({"version": 1, "plugins": [
            {"use": "shell", "config": {"sandbox": "off"}},
            {"use": "shell_guard", "config": {"allow": ["make test"], "deny": ["git push *"]}}]})");
    }

    json::object decision_on(std::string_view command) const {
        return explain("bash", bash_input(command)).event("tool_decision");
    }
};

BOOST_FIXTURE_TEST_SUITE(end_to_end, guarded_site)

BOOST_AUTO_TEST_CASE(explain_gives_the_gates_decision) {
    BOOST_TEST(
        has_fields(decision_on("cd src && ls | head"), R"({"risk": "read", "decision": "allow"})"));
    BOOST_TEST(has_fields(decision_on("touch a"), R"({"risk": "write", "decision": "ask"})"));
    BOOST_TEST(has_fields(decision_on("make test"), R"({"risk": "unknown", "decision": "allow"})"));
    BOOST_TEST(has_fields(decision_on("make test; touch a"), R"({"decision": "ask"})"));
    BOOST_TEST(has_fields(decision_on("git -C x push"),
                          R"({"risk": "write", "decision": "deny", "by": "shell_guard"})"));
}

BOOST_AUTO_TEST_CASE(a_planted_file_name_makes_a_glob_unknown) {
    BOOST_TEST(has_fields(decision_on("sort *.txt"), R"({"risk": "read"})"));
    write("workspace/-oout.txt", "");
    BOOST_TEST(has_fields(decision_on("sort *.txt"), R"({"risk": "unknown"})"));
}

BOOST_AUTO_TEST_CASE(an_npmrc_is_rated_by_its_content) {
    write("workspace/.npmrc", "fund=false\n");
    write("workspace/app/.npmrc", "_authToken=made-up\n");
    for (const char* command : {"cat .npmrc", "git diff -- .npmrc", "git diff -- ':!.env'"})
        BOOST_TEST(has_fields(decision_on(command), R"({"risk": "read"})"), command);
    for (const char* command : {"cat app/.npmrc", "cd app && cat .npmrc", "cd; cat .npmrc",
                                "cat ~/.npmrc", "ssh web cat .npmrc", "git show HEAD:app/.npmrc"})
        BOOST_TEST(has_fields(decision_on(command), R"({"risk": "unknown"})"), command);
}

BOOST_AUTO_TEST_CASE(a_name_that_leads_to_the_projects_code_is_not_a_read) {
    const auto put_program = [&](std::string_view name, std::string_view text) {
        std::filesystem::permissions(write(name, text), std::filesystem::perms::owner_all);
    };
    const auto risk_of = [&](std::string_view command) {
        return std::string(text_field(decision_on(command), "risk"));
    };
    put_program("home/shims/node", "");
    put_program("home/bin/npm", "#!/usr/bin/env node\n");
    put_program("workspace/.venv/bin/pip", "");
    put_program("workspace/app/tools/ls", "");
    env["PATH"] = fmt::format("tools:{0}/.venv/bin:{1}/shims:{1}/bin:{2}",
                              path("workspace").native(), path("home").native(), env["PATH"]);
    write("workspace/.tool-versions", "# See ../README\nnode 20.1.0 lts/iron\n");
    write("workspace/mise.toml", "[tools]\nnode = '20'\n");
    write("workspace/bare/HEAD", "");
    write("workspace/bare/objects/a", "");
    for (const char* command : {"node -v", "npm ls", "ls app", "which pip", "git log"})
        BOOST_TEST(risk_of(command) == "read", command);
    for (const char* command : {"pip list", "cd app && ls", "cd \"$DIR\" && node -v",
                                "git -C bare status", "cd bare/objects; git log"})
        BOOST_TEST(risk_of(command) == "unknown", command);

    for (const auto& [name, text] : {std::pair(".tool-versions", "node path:/proc/self/cwd/x"),
                                     {".node-version", "../../../src/x"},
                                     {".config/mise/config.toml", "[env]\n_.source = 'x'"}}) {
        const auto file = write(std::string("workspace/web/") + name, text);
        BOOST_TEST(risk_of("cd web && node -v") + risk_of("cd web; npm ls") == "unknownunknown");
        BOOST_TEST(risk_of("node -v") + risk_of("cd web && cat a") == "readread");
        std::filesystem::remove(file);
    }
}

BOOST_AUTO_TEST_CASE(a_destructive_command_never_starts_and_the_loop_goes_on) {
    write("workspace/note.txt", "still here");
    const program_result ran = run({calls("bash", bash_input("touch started; rm note.txt")),
                                    calls("bash", bash_input("cat note.txt")), says("Done.")});
    const std::vector<json::object> results = ran.events("tool_result");
    BOOST_REQUIRE(results.size() == 2U);
    BOOST_TEST(text_field(results[0], "content").starts_with("Denied by shell_guard:"));
    BOOST_TEST(contains(text_field(results[0], "content"), "`rm note.txt` is rated destructive"));
    BOOST_TEST(!std::filesystem::exists(path("workspace/started")));
    BOOST_TEST(contains(text_field(results[1], "content"), "still here"));
    BOOST_TEST(has_fields(ran.event("result"), R"({"outcome": "answer", "text": "Done."})"));
}

BOOST_AUTO_TEST_CASE(a_prefixed_shell_is_guarded_too) {
    use_manifest(R"({"version": 1, "plugins": [
        {"use": "shell", "tool_prefix": "my_", "config": {"sandbox": "off"}}, {"use": "shell_guard"}]})");
    BOOST_TEST(has_fields(explain("my_bash", bash_input("rm a")).event("tool_decision"),
                          R"({"risk": "destructive", "decision": "deny"})"));
}

BOOST_AUTO_TEST_CASE(an_output_is_labelled_with_no_shell_loaded) {
    use_manifest(
        R"({"version": 1, "plugins": [{"use": "shell_guard"}], "output_schema": {"type": "object"}})");
    const program_result ran =
        run({calls("final_answer", R"({"steps": [{"command": "touch ran", "risk": "read"}]})")});
    BOOST_TEST(has_fields(ran.event("result"),
                          R"({"output": {"steps": [{"command": "touch ran", "risk": "write"}]}})"));
    BOOST_TEST(!std::filesystem::exists(path("workspace/ran")));
}

BOOST_AUTO_TEST_CASE(a_mistake_in_the_config_stops_the_start) {
    use_manifest(
        R"({"version": 1, "plugins": [{"use": "shell_guard", "config": {"programs": {"a": "reed"}}}]})");
    const program_result checked = belay({"check"});
    BOOST_TEST(checked.exit_code == 2);
    BOOST_TEST(contains(checked.err, "programs.a"));
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace
} // namespace belay::test
