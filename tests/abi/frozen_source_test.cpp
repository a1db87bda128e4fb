// Source code and manifests written for version 1 still behave the same.
#include "tests/support/http_server.hpp"
#include "tests/support/site.hpp"

#include <fmt/format.h>

using namespace belay;
using namespace belay::test;

BOOST_FIXTURE_TEST_SUITE(written_for_version_1, site)

BOOST_AUTO_TEST_CASE(a_plugin_builds_with_todays_sdk_and_runs) {
    use_manifest(fmt::format(R"({{"plugins": [{{"use": {}}}]}})",
                             json::serialize(fixture_plugin("sdk_v1"))));
    const program_result ran = run({calls("shout", R"({"text": "hey"})"), says("done")});
    BOOST_TEST(has_fields(ran.event("prompt"), R"({"text": "new: go"})"));
    BOOST_TEST(ran.event("note").at("text") == R"(["shout","shout","sdk_v1","read",false,false])");
    BOOST_TEST(ran.content() == R"(HEY{"n":1})");
    BOOST_TEST(ran.event("result").at("text") == R"(["answer","done",null,0,1,true])");
    BOOST_TEST(contains(ran.err, R"(tool_result "shout")"));
    BOOST_TEST(contains(call("get", fmt::format(R"({{"url": "{}"}})", refusing_url())).content(),
                        "cannot connect"));
}

BOOST_AUTO_TEST_CASE(a_manifest_loads_and_decides_as_it_did) {
    use_manifest(read_text(source_path("tests/abi/v1/manifest.json")));
    std::filesystem::copy_file(fixture_plugin("v1"), path("libv1.so"));
    env.insert({{"TEAM", "us"}, {"KEY", "dummy"}, {"PASSWORD", "hunter2"}});
    env["SERVER"] = refusing_url();

    const program_result checked = belay({"check", "--strict"});
    BOOST_TEST_REQUIRE(checked.exit_code == 0, checked.err);
    BOOST_TEST(contains(checked.out, "ollama/small → openai/large → anthropic/other"));
    BOOST_TEST(contains(checked.out, "guest (echo, spawn) (failures ignored) → truncate"));
    for (const auto& [tool, input, decision] :
         {std::tuple("bash", R"({"command": "make test"})", "allow"),
          {"bash", R"({"command": "cat a"})", "ask"},
          {"bash", R"({"command": "git push"})", "deny"},
          {"bash", R"({"command": "git reset --hard"})", "refuse"},
          {"read_file", R"({"file_path": "../home/a"})", "allow"},
          {"read_file", R"({"file_path": "a.pem"})", "deny"},
          {"write_file", R"({"file_path": "a", "content": ""})", "ask"},
          {"second_grep", R"({"pattern": "a"})", "deny"}})
        BOOST_TEST(belay({"explain", tool, input, "--expect", decision}).exit_code == 0, input);

    write("workspace/notes", "PIN-1234");
    BOOST_TEST(call("read_file", R"({"file_path": "notes"})").content().starts_with("1\t["));
}

BOOST_AUTO_TEST_SUITE_END()
