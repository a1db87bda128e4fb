// A plugin built for ABI version 1 still loads and runs, and gets every field that it got then.
#include "tests/support/site.hpp"

#include <fmt/format.h>

namespace belay::test {
namespace {

struct frozen_site : site {
    /// Runs the check with the plugin in the host, and then in a worker.
    void in_process_and_isolated(const std::function<void()>& check) {
        for (const char* isolation : {"", R"(, "isolation": "process")"}) {
            use_manifest(fmt::format(R"({{"version": 1, "plugins": [{{"use": {}{}}}]}})",
                                     json::serialize(fixture_plugin("v1")), isolation));
            BOOST_TEST_CONTEXT("the entry ends in '" << isolation << "'") {
                check();
            }
        }
    }
};

/// The call that the hook showed in its note.
json::object shown_by(const program_result& ran, std::string_view hook) {
    for (const json::object& note : ran.events("note")) {
        json::object shown = json::parse(text_field(note, "text")).as_object();
        if (text_field(shown, "name") == hook)
            return shown;
    }
    throw std::runtime_error(fmt::format("{} was not called:\n{}{}", hook, ran.out, ran.err));
}

void check_keys(const json::object& object, std::initializer_list<const char*> keys) {
    for (const char* key : keys)
        BOOST_TEST(object.contains(key), key << " is gone from " << object);
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(version_1, frozen_site)

BOOST_AUTO_TEST_CASE(is_created_with_its_config) {
    in_process_and_isolated([&] {
        const json::object shown = json::parse(call("creation", "{}").content()).as_object();
        BOOST_TEST(has_fields(shown, R"({"kind": 1, "name": "v1",
            "payload": {"config": {"colour": "red"}, "on_failure": "block"}})"));
        check_keys(object_field(shown, "payload"), {"workspace", "private_paths"});
    });
}

BOOST_AUTO_TEST_CASE(its_tools_and_hooks_get_the_fields_of_version_1) {
    in_process_and_isolated([&] {
        const program_result ran =
            run({calls("echo", "{}"), calls("echo", R"({"file": "a"})"), says("done")});
        BOOST_TEST(ran.exit_code == 0);
        BOOST_TEST(ran.events("hook_failed").empty());
        BOOST_TEST(has_fields(ran.event("prompt"), R"({"text": "rewritten"})"));
        BOOST_TEST(has_fields(ran.event("context"), R"({"text": "added"})"));
        BOOST_TEST(has_fields(ran.event("result"), R"({"text": "replaced"})"));

        const json::object tool = json::parse(ran.content()).as_object();
        BOOST_TEST(has_fields(tool, R"({"kind": 2,
            "session": {"dry_run": false, "state": {"seen": true}},
            "payload": {"tool": "echo", "base_tool": "echo", "plugin": "v1", "risk": "read"}})"));
        check_keys(object_field(tool, "session"),
                   {"session_id", "workspace", "directory", "journal"});
        check_keys(object_field(tool, "payload"), {"call_id", "input"});
        check_keys(tool.at("payload").at("paths").at(0).as_object(), {"path", "resolved"});

        BOOST_TEST(has_fields(shown_by(ran, "UserPromptSubmit"),
                              R"({"kind": 3, "payload": {"prompt": "go", "source": "new"}})"));
        check_keys(object_field(shown_by(ran, "PreToolUse"), "payload"),
                   {"call_id", "tool", "base_tool", "plugin", "input", "paths", "risk"});
        const json::object result = object_field(shown_by(ran, "PostToolUse"), "payload");
        BOOST_TEST(has_fields(result, R"({"tool": "echo", "is_error": false, "data": {"n": 1}})"));
        check_keys(result, {"content", "input"});
        const json::object stop = object_field(shown_by(ran, "Stop"), "payload");
        BOOST_TEST(has_fields(stop, R"({"outcome": "answer", "text": "done", "output": null,
            "continuations": 0, "totals": {"steps": 3, "calls": 2, "denials": 0, "errors": 0}})"));
        check_keys(object_field(stop, "totals"), {"usage", "cost_usd"});
    });
}

BOOST_AUTO_TEST_CASE(can_use_the_host_services) {
    in_process_and_isolated([&] {
        const program_result ran = call("spawn", "{}");
        BOOST_TEST(ran.content() == R"(SHOUT{"exit_code":0})");
        BOOST_TEST(has_fields(ran.event("tool_progress"), R"({"text": "under way"})"));
        BOOST_TEST(contains(ran.err, "a log line"));
    });
}

BOOST_AUTO_TEST_CASE(is_cut_off_at_its_own_deadline) {
    in_process_and_isolated([&] { BOOST_TEST(contains(call("wait", "{}").content(), "0.2 s")); });
}

BOOST_AUTO_TEST_SUITE_END()

} // namespace belay::test
