#include "frontends/claude_code/hook_request.hpp"

#include "journal/writer.hpp"
#include "support/claude/results.hpp"
#include "support/fs/paths.hpp"
#include "support/fs/variable.hpp"
#include "support/json/json_repair.hpp"
#include "support/json/json_text.hpp"
#include "support/text/names.hpp"
#include "support/text/text.hpp"

#include <algorithm>
#include <climits>

namespace belay::frontends {
namespace {

namespace fs = std::filesystem;
using std::string_view;

constexpr std::size_t max_plain_id_bytes = 128;
constexpr int max_guesses_in_a_line = 64;

bool is_file(const fs::path& path) {
    std::error_code absent;
    return fs::is_regular_file(path, absent);
}

/// A line of grep output is PATH:TEXT or PATH-TEXT, and a path may contain either separator. So
/// every such prefix that names a file is added.
void add_paths_in(string_view line, const fs::path& workspace, std::set<string_view>& paths) {
    const string_view start = line.substr(0, PATH_MAX);
    bool found = false;
    std::size_t at = 0;
    for (int guess = 0; guess < max_guesses_in_a_line; ++guess) {
        at = start.find_first_of(":-", at + 1);
        if (at == string_view::npos)
            break;
        if (const string_view path = start.substr(0, at);
            paths.contains(path) || is_file(workspace / path)) {
            paths.insert(path);
            found = true;
            if (start[at] == ':')
                break;
        }
    }
    if (!found && line != "--") // The file is gone.
        paths.insert(start.substr(0, start.find(':')));
}

/// The lines, with the paths at their starts made absolute.
std::string with_absolute_paths(string_view listing, const fs::path& base) {
    std::string lines;
    for (const string_view line : support::split_lines(listing))
        lines.append(lines.empty() ? "" : "\n")
            .append(line.empty() || line.starts_with('/') || line == "--" ? ""
                                                                          : (base / "").c_str())
            .append(line);
    return lines;
}

} // namespace

result<hook_request> hook_request::parse(string_view text) {
    auto fields = support::parse_json_object(
        support::without_lone_surrogates(support::valid_utf8(std::string(text))));
    if (!fields)
        return fail("standard input is not a hook's JSON: {}", fields.error().message);
    hook_request request(std::move(*fields));
    const auto lacks = [&](string_view key, json::kind type) {
        const json::value* value = request.fields_.if_contains(key);
        return !value || value->kind() != type;
    };
    const string_view event = request.event();
    if (event.empty())
        return fail("the hook's JSON has no hook_event_name");
    if (event == "UserPromptSubmit" && lacks("prompt", json::kind::string))
        return fail("the hook's JSON has no prompt");
    if (event == "PreToolUse" || event == "PostToolUse") {
        if (request.tool_name().empty() || lacks("tool_input", json::kind::object))
            return fail("the hook's JSON needs a tool_name, and an object as tool_input");
        if (event == "PostToolUse" && !request.fields_.contains("tool_response"))
            return fail("the hook's JSON has no tool_response");
    }
    return request;
}

bool hook_request::is_handled() const {
    return event() != "OnEvent" && std::ranges::count(gate::hook_event_names, event()) > 0;
}

std::string hook_request::project() const {
    const string_view project = support::variable("CLAUDE_PROJECT_DIR");
    return std::string(project.empty() ? text_field(fields_, "cwd") : project);
}

std::string hook_request::session_id() const {
    const string_view given = text_field(fields_, "session_id");
    const std::string prefix(claude_session_prefix);
    if (given.empty())
        return prefix + journal::new_session_id();
    if (support::is_plain_name(given, max_plain_id_bytes))
        return prefix + std::string(given);
    return fmt::format("{}{:016x}", prefix, std::hash<string_view>()(given));
}

model::tool_call hook_request::call() const {
    const std::string id(text_field(fields_, "tool_use_id"));
    const json::object& given = object_field(fields_, "tool_input");
    const claude::tool* known = claude::find_tool(tool_name());
    if (!known)
        return {id, std::string(tool_name()), given};

    json::object input = known->to_belay(given);
    for (const claude::field& field : known->fields) {
        if (field.belay == "path")
            input.emplace("path", ".");
        if (json::value* path = input.if_contains(field.belay);
            field.is_path() && path && path->is_string())
            *path = support::absolute_path(path->get_string(), working_folder()).native();
    }
    if (known->belay_name == "bash") // Claude Code's shell keeps its folder between calls.
        input["cwd"] = working_folder().native();
    return {id, std::string(known->belay_name), std::move(input)};
}

result<json::object> hook_request::rewritten_input(const json::object& input) const {
    const json::object& original = object_field(fields_, "tool_input");
    const claude::tool* known = claude::find_tool(tool_name());
    if (!known)
        return input;
    json::object without_folder = input;
    without_folder.erase("cwd");
    return known->rewrite_in_claude(original, without_folder);
}

gate::tool_output hook_request::output(const fs::path& workspace) const {
    const json::value& response = fields_.at("tool_response");
    gate::tool_output output{claude::text_of(tool_name(), response)};
    if (tool_name() != "Glob" && tool_name() != "Grep")
        return output;

    const model::tool_call searched = call();
    const fs::path root = text_field(searched.input, "path");
    const bool has_matches =
        response.is_object() && !text_field(response.get_object(), "content").empty();
    std::set<string_view> paths;
    if (has_matches && is_file(root)) { // Its lines do not name it.
        paths.insert(root.native());
    } else {
        if (working_folder() != workspace)
            output.content = with_absolute_paths(output.content, working_folder());
        for (const string_view line : support::split_lines(output.content)) {
            if (has_matches || !response.is_object())
                add_paths_in(line, workspace, paths);
            else
                paths.insert(line);
        }
    }
    output.data = {{"paths", json::array(paths.begin(), paths.end())}, {"if_empty", ""}};
    return output;
}

json::value hook_request::response_with(string_view text) const {
    return claude::with_text(tool_name(), fields_.at("tool_response"), text);
}

fs::path hook_request::working_folder() const {
    const string_view folder = text_field(fields_, "cwd");
    return support::absolute_path(folder.empty() ? project() : folder, fs::current_path());
}

} // namespace belay::frontends
