// Each error is reported with its file, its location and its fix.
#include "tests/host/manifest/deployment.hpp"

using namespace belay;
using test::contains;
using test::lacks;

BOOST_FIXTURE_TEST_SUITE(mistakes, test::deployment)

BOOST_AUTO_TEST_CASE(all_are_listed_at_once_and_the_rest_is_kept) {
    const std::string text = problems(R"({"extends": "coding",
        "permisions": null,
        "limits": {"max_steps": "5", "max_tokens": 1,
                   "max_tok\u0065ns": 2},
        "permissions": {"write": "alow"},
        "plugins": [{"use": "log", "sha512": "", "matcher": "("}, {"use": "shel"}]})");
    for (const char* part :
         {R"(m.json:2: permisions: unknown property "permisions"; the nearest is "permissions")",
          "m.json:3: limits.max_steps: expected an integer",
          R"(m.json:4: limits.max_tokens: the key "max_tokens" is repeated (first on line 3))",
          "m.json:5: permissions.write: expected one of", R"(the nearest is "allow")",
          "m.json:6: plugins[0].sha512: unknown", "plugins[0].matcher: \"(\" is not a valid",
          R"(plugins[1].use: there is no bundled plugin "shel"; the nearest is "shell")"})
        BOOST_TEST(contains(text, part));
    BOOST_TEST(loaded->plugins.back().name == "log");
    BOOST_TEST(!loaded->has_all_plugins);
}

BOOST_AUTO_TEST_CASE(a_token_in_place_of_its_hash_is_not_shown) {
    for (const std::string tokens :
         {R"({"dana": {"sha256": "raw-token", "roles": ["read"]}})", R"({"dana": "raw-token"})",
          R"(["raw-token"])", R"("raw-token")"}) {
        const std::string text = problems(R"({"extends": "coding", "tokens": )" + tokens + "}");
        BOOST_TEST(contains(text, "m.json:1: tokens"));
        BOOST_TEST(lacks(text, "raw-token"));
    }
}

BOOST_AUTO_TEST_CASE(a_mistake_in_a_parent_counts_even_if_it_is_overridden) {
    write("site/b.json", R"({"limits": {"max_step": 1}})");
    BOOST_TEST(contains(problems(R"({"extends": "b.json", "limits": null})"), "b.json:1: limits."));
}

BOOST_AUTO_TEST_CASE(in_plugin_entries) {
    const std::vector<std::pair<const char*, const char*>> cases{
        {R"({"name": "gaurd", "enabled": false})", R"(to drop; the nearest is "guard")"},
        {R"({"name": "gaurd", "config": {}})", R"(the nearest is "guard")"},
        {R"({"use": "log", "before": "trunc"})", R"(the nearest is "truncate")"},
        {R"({"use": "log", "before": "files", "after": "guard"})", "not both"},
        {R"({"use": "log", "after": "shell"}, {"use": "shell", "after": "log"})", "circle"},
        {R"({"use": "log"}, {"use": "log"})", R"(set "name" and "tool_prefix")"},
        {R"({"use": "log", "name": "../x"})", "cannot name a plugin"},
        {R"({"use": "./user.so"})", "reserved"},
        {R"({"use": "libown.so"})", R"(write "./libown.so")"},
        {R"({"config": {}})", R"(needs "use")"},
        {R"("log")", "expected an object"}};
    for (const auto& [entries, part] : cases)
        BOOST_TEST(contains(
            problems(fmt::format(R"({{"extends": "coding", "plugins": [{}]}})", entries)), part));
}

BOOST_AUTO_TEST_CASE(in_the_file_as_a_whole) {
    write("site/loop.json", R"({"extends": "./m.json"})");
    write("site/latin.md", "caf\xE9");
    const std::vector<std::pair<std::string, const char*>> cases{
        {"{\n \"version\": 1\n \"limits\": {}}", "m.json:3:2: not valid JSON"},
        {"{\"limits\": {", "ends too soon"},
        {"{} {}", "not valid JSON"},
        {" \n", "empty"},
        {"[]", "expected a JSON object"},
        {std::string("\xFF\xFE{\0}\0", 6), "UTF-16"},
        {"{\n\"description\": \"caf\xE9\"}", "m.json: line 2 is not UTF-8"},
        {std::string(100'000, '['), "nests more than 64"},
        {R"({"version": 2})", "expected 1, got 2"},
        {R"({"extends": "loop.json"})", "cycle"},
        {R"({"extends": "gone.json"})", "gone.json"},
        {R"({"extends": "${env:NOT_SET}"})", "NOT_SET is not set"},
        {R"({"system_prompt_append": "${secrets:A}"})", "write a variable as"},
        {R"({"workspace": "m.json"})", "not a folder"},
        {R"({"system_prompt": "", "system_prompt_file": "m.json"})", "not both"},
        {R"({"system_prompt_file": "latin.md"})", "not UTF-8"},
        {R"({"output_schema": {"$ref": "https://example.com/s"}})", "remote reference"},
        {R"({"models": [{"provider": "olama", "model": "a"}]})", R"(the nearest is "ollama")"},
        {R"({"models": [{"provider": "ollama"}]})", R"(required property "model")"}};
    for (const auto& [text, part] : cases)
        BOOST_TEST(contains(problems(text), part));
}

BOOST_AUTO_TEST_CASE(the_length_of_an_extends_chain_is_limited) {
    for (int level = 0; level < 20; ++level)
        write(fmt::format("site/{}.json", level),
              fmt::format(R"({{"extends": "{}.json"}})", level + 1));
    BOOST_TEST(contains(problems(R"({"extends": "0.json"})"), "more than 16"));
}

BOOST_AUTO_TEST_CASE(on_the_command_line) {
    chosen.model = "opnai/a";
    chosen.base_url = "localhost:11434";
    chosen.settings = {"gard.a=1", "guard=1", "guard.a"};
    const std::string text = problems(R"({"extends": "coding"})");
    for (const char* part : {R"(--model: there is no provider "opnai"; the nearest is "openai")",
                             "--base-url: expected a URL", R"(--set gard.a: there is no plugin)",
                             "--set guard: expected PLUGIN.KEY=VALUE", "--set guard.a: expected"})
        BOOST_TEST(contains(text, part));
}

BOOST_AUTO_TEST_CASE(no_secret_is_quoted) {
    set_variable("TOKEN", "(hunter2");
    const std::string text = problems(R"({"permissions": {"read": "${secret:TOKEN}"},
        "plugins": [{"use": "log", "matcher": "${secret:TOKEN}"}, {"use": "${secret:TOKEN}"}],
        "models": [{"provider": "openai", "model": "a", "base_url": "https://me:hunter2@host/v1",
                    "api_key_env": "sk-hunter2"}]})");
    BOOST_TEST(lacks(text, "hunter2"));
    for (const char* part : {"permissions.read", "matcher", "[1].use", "password", "not the key"})
        BOOST_TEST(contains(text, part));
}

BOOST_AUTO_TEST_CASE(a_value_of_any_type_in_any_place_gives_a_manifest_or_a_problem) {
    const json::value whole = json::parse(R"({"extends": "coding", "workspace": ".",
        "system_prompt_file": "m.json", "system_prompt_append": "a", "output_schema": {"type": "object"},
        "models": [{"provider": "openai", "model": "a", "base_url": "http://h", "max_retries": 1,
                    "api_key_env": "K", "timeout_s": 1, "price": {"input": 1, "output": 1}}],
        "plugins": [{"use": "log", "name": "l", "before": "files", "enabled": true, "tools": ["a"],
                     "config": {"a": 1}, "matcher": "a", "timeout_s": 1}],
        "permissions": {"read": "ask", "tools": {"a": "ask"}}, "limits": {"max_tokens": 1}})");
    const json::array oddities =
        json::parse(R"([null, true, -1, 2.0, 1e300, "", "\u0000", [], [null], {}, {"a": null}])")
            .as_array();
    const auto places = load(json::serialize(whole)).origins;
    chosen.settings = {"guard.deny.a=1"};
    for (const auto& place : places) {
        for (const json::value& oddity : oddities) {
            json::value changed = whole;
            boost::system::error_code absent;
            if (json::value* slot = changed.find_pointer(place.first, absent))
                *slot = oddity;
            BOOST_TEST((!problems(json::serialize(changed)).empty() || loaded.has_value()));
        }
    }
}

BOOST_AUTO_TEST_SUITE_END()
