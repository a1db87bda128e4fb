#include "tests/support/site.hpp"

#include "support/json/json_text.hpp"

namespace belay::test {
namespace {

json::object assistant(std::string_view text, json::array tool_calls) {
    return {{"type", "assistant"}, {"text", text}, {"tool_calls", std::move(tool_calls)}};
}

} // namespace

json::object calls(std::string_view tool, std::string_view input) {
    json::array one;
    one.emplace_back(json::object{{"name", tool}, {"input", json::parse(input)}});
    return assistant("", std::move(one));
}

json::object together(const std::vector<json::object>& replies) {
    json::array all;
    for (const json::object& reply : replies)
        for (const json::value& call : array_field(reply, "tool_calls"))
            all.push_back(call);
    return assistant("", std::move(all));
}

json::object says(std::string_view text) {
    return assistant(text, {});
}

site::site() {
    for (const char* folder : {"workspace", "home", "state"})
        std::filesystem::create_directory(path(folder));
    env = {{"PATH", "/usr/local/bin:/usr/bin:/bin"},
           {"HOME", path("home")},
           {"XDG_STATE_HOME", path("state")}};
}

void site::use_manifest(std::string_view text) {
    env["BELAY_MANIFEST"] = write("manifest.json", text);
}

program_options site::belay_options(const std::vector<std::string>& arguments) const {
    program_options options{arguments, path("workspace"), env};
    options.command.insert(options.command.begin(), build_path("bin/belay"));
    return options;
}

program_result site::belay(const std::vector<std::string>& arguments) const {
    return program(belay_options(arguments)).wait();
}

program_result site::call(std::string_view tool, std::string_view input) const {
    return belay({"call", "--json", std::string(tool), std::string(input)});
}

program_result site::explain(std::string_view tool, std::string_view input) const {
    return belay({"explain", "--json", std::string(tool), std::string(input)});
}

std::string site::replay_option(const std::vector<json::object>& replies) const {
    std::string lines;
    for (const json::object& reply : replies)
        lines += support::to_json_text(reply) + '\n';
    return "--model=replay/" + write("replies.jsonl", lines).native();
}

program_result site::run(const std::vector<json::object>& replies, std::string_view prompt) const {
    return belay({"run", "--json", replay_option(replies), std::string(prompt)});
}

} // namespace belay::test
