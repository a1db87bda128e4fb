// The result of merging a chain of manifests and the command line.
#include "tests/host/manifest/deployment.hpp"

using namespace belay;
using namespace std::chrono_literals;
using test::contains;

namespace {

std::string order(const manifest::manifest& loaded) {
    std::string names;
    for (const manifest::plugin_entry& entry : loaded.plugins)
        names += (names.empty() ? "" : " ") + entry.name;
    return names;
}

std::string with_plugins(std::string_view entries) {
    return fmt::format(R"({{"extends": "coding", "plugins": [{}]}})", entries);
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(merging, test::deployment)

BOOST_AUTO_TEST_CASE(an_empty_manifest_has_the_defaults) {
    const auto made = load("{}");
    BOOST_TEST(made.workspace == std::filesystem::canonical(path()));
    BOOST_TEST(made.models.empty());
    BOOST_TEST(name_of(made.permissions.by_risk.at(risk::destructive)) == "deny");
    BOOST_TEST(made.limits.max_continuations == 3);
}

BOOST_AUTO_TEST_CASE(a_manifest_may_have_a_bom_crlf_and_comments) {
    const auto made =
        load("\xEF\xBB\xBF// \"a\": {\r\n{/* ] **/ \"$schema\": \"s\", \"version\": 1,"
             "\r\n\"system_prompt\": \"a // \\\" b\",\r\n"
             "\"limits\": {\"max_steps\": 5/**/,},} // no line end");
    BOOST_TEST(made.system_prompt == "a // \" b");
    BOOST_TEST(made.limits.max_steps == 5);
    BOOST_TEST(contains(made.origin_of("/limits/max_steps").place, "m.json:4: limits.max_steps"));
}

BOOST_AUTO_TEST_CASE(referenced_files_may_have_a_bom_crlf_and_any_name) {
    write("site/мои файлы/base 1.json",
          "\uFEFF{\"system_prompt_file\": \"提示.md\",\r\n\"output_schema_file\": \"my schema\"}");
    write("site/мои файлы/提示.md", "\uFEFFОтвечай\r\n简短");
    write("site/мои файлы/my schema", "\uFEFF{\r\n\"required\": [\"причина\"]}");
    const auto made = load(R"({"extends": "мои файлы/base 1.json"})");
    BOOST_TEST(made.system_prompt == "Отвечай\n简短");
    BOOST_TEST(made.output_schema.value() == json::parse(R"({"required": ["причина"]})"));
}

BOOST_AUTO_TEST_CASE(objects_merge_null_clears_and_the_rest_replaces) {
    const auto made = load(R"({"extends": "coding", "system_prompt_append": "Mine.",
        "plugins": [{"name": "guard", "config": {"deny": ["b"], "deep": {"x": null, "z": 3}}},
                    {"use": "files", "tools": null, "timeout_s": 0.5, "on_failure": "ignore"}],
        "permissions": {"read": "refuse", "tools": {"grep": null, "glob": "deny"}},
        "output_schema": {"const": null}, "limits": {"max_seconds": null}})");
    BOOST_TEST(made.system_prompt == "One.\nTwo.\n\nBase.\n\nMine.");
    BOOST_TEST(order(made) == "files guard truncate");
    BOOST_TEST(!made.plugins[0].tools);
    BOOST_TEST((made.plugins[0].timeout == 500ms && made.plugins[0].ignore_failure));
    BOOST_TEST(made.plugins[1].config ==
               json::parse(R"({"deny": ["b"], "deep": {"y": 2, "z": 3}})"));
    BOOST_TEST(name_of(made.permissions.by_risk.at(risk::write)) == "allow");
    BOOST_TEST(name_of(made.permissions.by_risk.at(risk::read)) == "refuse");
    BOOST_TEST((made.permissions.by_tool.size() == 1 && made.permissions.by_tool.contains("glob")));
    BOOST_TEST(*made.output_schema == json::parse(R"({"const": null})"));
    BOOST_TEST((made.limits.max_steps == 7 && !made.limits.max_seconds));
}

BOOST_AUTO_TEST_CASE(either_form_of_a_prompt_or_schema_replaces_both) {
    write("site/out.json", R"({"type": "object"})");
    const auto made = load(R"({"extends": "coding", "system_prompt": "Own.",
        "system_prompt_append": null, "output_schema_file": "out.json"})");
    BOOST_TEST(made.system_prompt == "Own.");
    BOOST_TEST(*made.output_schema == json::parse(R"({"type": "object"})"));
    BOOST_TEST(made.files == (std::vector{path("site/m.json"), path("bundled/coding.json"),
                                          path("site/out.json")}));
    BOOST_TEST(!load(R"({"extends": "coding", "output_schema": null})").output_schema);
}

BOOST_AUTO_TEST_CASE(plugins_keep_their_order_unless_before_or_after_is_set) {
    const auto order_with = [&](std::string_view entries) {
        return order(load(with_plugins(entries)));
    };
    BOOST_TEST(order_with(R"({"use": "log"}, {"use": "files"})") == "files guard truncate log");
    BOOST_TEST(order_with(R"({"use": "guard", "enabled": false})") == "files truncate");
    BOOST_TEST(order_with(R"({"name": "truncate", "before": "files"})") == "truncate files guard");
    BOOST_TEST(
        order_with(R"({"use": "log", "after": "files"}, {"use": "shell", "after": "files"})") ==
        "files log shell guard truncate");
    BOOST_TEST(
        order_with(R"({"use": "log", "before": "own"}, {"use": "./own.so", "before": "guard"})") ==
        "files log own guard truncate");
    BOOST_TEST(order_with(R"({"use": "files", "name": "more", "tool_prefix": "x_"})") ==
               "files guard truncate more");
    BOOST_TEST(order(load(R"({"extends": "coding", "plugins": null})")) == "");
}

BOOST_AUTO_TEST_CASE(a_path_is_relative_to_the_file_that_has_it) {
    write("team base/b.json",
          R"({"workspace": ".", "models": [{"provider": "replay", "model": "r"}],
        "plugins": [{"use": "./t.so", "config": {"a": "x"}}]})");
    chosen.settings = {"t.c=z"};
    const auto made = load(R"({"extends": "../team base/b.json",
        "plugins": [{"use": "log", "before": "t"}, {"name": "t", "config": {"b": ["y"]}}]})");
    const auto base = path("site/../team base");
    const std::string config = made.plugins[1].pointer + "/config";
    BOOST_TEST(made.workspace == std::filesystem::canonical(base));
    BOOST_TEST(made.models[0].model == base / "r");
    BOOST_TEST(made.plugins[1].library == base / "t.so");
    BOOST_TEST(made.origin_of(config + "/a").folder == base);
    BOOST_TEST(made.origin_of(config + "/b/0").folder == path("site"));
    BOOST_TEST(contains(made.origin_of(config + "/b/0").place, "m.json:2: plugins[1].config.b[0]"));
    BOOST_TEST(made.origin_of(config + "/c").folder == std::filesystem::current_path());
}

BOOST_AUTO_TEST_CASE(a_bare_name_is_never_a_file_in_the_working_directory) {
    write("coding", "{}");
    write("coding.json", "{}");
    write("mine", "{}");
    chosen.manifest = "coding";
    BOOST_TEST(load("").files.front() == path("bundled/coding.json"));
    chosen.manifest = "mine";
    BOOST_TEST(contains(problems(""), R"(no bundled deployment "mine"; the nearest is "coding")"));
}

BOOST_AUTO_TEST_CASE(variables_are_replaced_once) {
    set_variable("PLAIN", "${env:TOKEN}");
    set_variable("TOKEN", "a\"b");
    const auto made = load(with_plugins(
        R"({"use": "log", "config": {"v": ["${env:PLAIN} ${secret:TOKEN} $${env:X} ${HOME} $$"]}})"));
    BOOST_TEST(made.plugins[3].config.at("v").at(0) == "${env:TOKEN} a\"b ${env:X} ${HOME} $$");
    BOOST_TEST((made.secrets == std::map<std::string, std::string>{{"TOKEN", "a\"b"}}));
}

BOOST_AUTO_TEST_CASE(an_unset_variable_matters_only_in_a_value_that_is_kept) {
    write("site/b.json", R"({"plugins": [{"use": "log", "config": {"v": "${secret:NOT_SET}"}}]})");
    BOOST_TEST(
        contains(problems(R"({"extends": "b.json"})"),
                 "b.json:1: plugins[0].config.v: the environment variable NOT_SET is not set"));
    BOOST_TEST(
        problems(R"({"extends": "b.json", "plugins": [{"use": "log", "enabled": false}]})") == "");
    chosen.settings = {"log.v=1"};
    BOOST_TEST(problems(R"({"extends": "b.json"})") == "");
}

BOOST_AUTO_TEST_CASE(set_takes_json_or_else_text) {
    chosen.settings = {R"(guard.deny=["b"])", "guard.deep.x=null", "guard.new.url=a=b", "guard.n=5",
                       "guard.empty="};
    BOOST_TEST(load(with_plugins("")).plugins[1].config == json::parse(R"({"deny": ["b"],
        "deep": {"y": 2}, "new": {"url": "a=b"}, "n": 5, "empty": ""})"));
}

BOOST_AUTO_TEST_CASE(the_model_option_inherits_the_manifests_settings) {
    set_variable("PROXY_KEY", "k");
    constexpr std::string_view text = R"({"models": [
        {"provider": "openai", "model": "a", "base_url": "http://proxy/v1/", "max_retries": 0,
         "api_key_env": "PROXY_KEY", "price": {"input": 1, "output": 2}},
        {"provider": "openai", "model": "org/b", "timeout_s": 3}]})";
    chosen.model = "openai/org/b";
    BOOST_TEST(load(text).models.size() == 1U);
    BOOST_TEST((loaded->models[0].timeout == 3s && loaded->models[0].base_url.empty()));
    BOOST_TEST(loaded->secrets.at("PROXY_KEY") == "k");

    chosen.model = "openai/c";
    const auto other = load(text).models[0];
    BOOST_TEST(other.base_url == "http://proxy/v1");
    BOOST_TEST((other.api_key == "k" && !other.price && other.max_retries == 2));

    chosen.model = "ollama/d";
    BOOST_TEST(load(text).models[0].price->output == 0);
    chosen.model = "replay/runs/one.jsonl";
    BOOST_TEST(load(text).models[0].model == std::filesystem::current_path() / "runs/one.jsonl");
}

BOOST_AUTO_TEST_CASE(the_default_key_goes_only_to_the_default_server) {
    set_variable("OPENAI_API_KEY", "a-dummy-key");
    chosen.model = "openai/a";
    BOOST_TEST((load("{}").models[0].api_key == "a-dummy-key"));
    chosen.base_url = "https://api.openai.com/v1/";
    BOOST_TEST(load("{}").models[0].api_key.has_value());
    chosen.base_url = "https://api.openai.com.example/v1";
    BOOST_TEST(!load("{}").models[0].api_key);
    BOOST_TEST(loaded->secrets.contains("OPENAI_API_KEY"));
}

BOOST_AUTO_TEST_SUITE_END()
