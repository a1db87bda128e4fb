#include "matcher_check.hpp"

#include "support/claude/tools.hpp"
#include "support/text/ascii.hpp"
#include "support/text/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace belay::command_hooks {
namespace {

using name_list = std::vector<std::string>;

/// The bundled tools, as scripts know them.
name_list bundled_tool_names() {
    name_list names;
    for (const std::string& name : claude::known_tool_names())
        if (const claude::tool* ours = claude::find_belay_tool(name))
            names.emplace_back(ours->name);
    std::ranges::sort(names);
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return names;
}

bool matches_any(const matcher& compiled, const name_list& names) {
    return std::ranges::any_of(names,
                               [&](const std::string& name) { return compiled.matches(name); });
}

/// Other plugins' tools are not known here, but only Claude Code's have names with a capital.
bool is_capitalized(std::string_view name) {
    const std::size_t start = name.find_first_not_of("^( ");
    return start != name.npos && name[start] >= 'A' && name[start] <= 'Z';
}

bool names_only_claude_tools(std::string_view source) {
    for (std::size_t bar = 0; bar != source.npos; source.remove_prefix(bar + 1)) {
        if (!is_capitalized(source))
            return false;
        bar = source.find_first_of("|,");
    }
    return true;
}

/// The name by which scripts know a bundled tool, given Belay's name or one in the wrong case.
/// Empty for any other name.
std::string script_name_for(const std::string& name, const name_list& bundled) {
    if (const claude::tool* ours = claude::find_belay_tool(name))
        return std::string(ours->name);
    for (const std::string& candidate : bundled)
        if (support::lower_case(candidate) == support::lower_case(name))
            return candidate;
    return {};
}

name_list tool_matcher_mistakes(std::string_view source, const matcher& compiled) {
    const name_list bundled = bundled_tool_names();
    const name_list known = claude::known_tool_names();
    name_list mistakes;
    for (const std::string& name : compiled.names()) {
        const std::string meant = script_name_for(name, bundled);
        if (!meant.empty() && !compiled.matches(meant))
            mistakes.push_back(
                fmt::format("{} matches nothing: scripts know it as {}", name, meant));
        else if (meant.empty() && is_capitalized(name) && std::ranges::count(known, name) == 0)
            mistakes.push_back(fmt::format("{} is not a known tool; the nearest is {}", name,
                                           support::nearest_word(name, bundled)));
    }
    if (mistakes.empty() && !matches_any(compiled, bundled) && names_only_claude_tools(source))
        mistakes.push_back(fmt::format(
            R"({} matches none of {}. A matcher sees only a tool's name; a rule on its input goes in "if")",
            source, fmt::join(bundled, ", ")));
    return mistakes;
}

} // namespace

name_list matcher_mistakes(std::string_view event, std::string_view source,
                           const matcher& compiled) {
    if (!event.starts_with("Session"))
        return tool_matcher_mistakes(source, compiled);
    const name_list causes =
        event == "SessionStart" ? name_list{"startup", "resume"} : name_list{"other"};
    if (matches_any(compiled, causes))
        return {};
    return {fmt::format("{} never matches: Belay runs {} only with {}", source, event,
                        fmt::join(causes, " or "))};
}

name_list condition_mistakes(std::string_view rule, const matcher& group) {
    const std::string tool(support::trim(rule.substr(0, rule.find('('))));
    const std::string meant = script_name_for(tool, bundled_tool_names());
    if (meant.empty())
        return {};
    if (meant != tool)
        return {fmt::format("{} matches nothing: scripts know it as {}", tool, meant)};
    // A rule for Edit also covers Write.
    if (group.matches(tool) || (tool == "Edit" && group.matches("Write")))
        return {};
    return {fmt::format("it never holds: the matcher leaves out {}", tool)};
}

} // namespace belay::command_hooks
