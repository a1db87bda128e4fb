#include "runtime/tool_patterns.hpp"

#include "support/claude/tools.hpp"
#include "support/fs/glob.hpp"
#include "support/text/text.hpp"

#include <algorithm>

namespace belay::runtime {

result<void> check_tool_pattern(std::string_view pattern, std::span<const std::string> own,
                                std::span<const std::string> foreign) {
    std::vector<std::string> names(own.begin(), own.end());
    for (const std::string& name : foreign) { // Hooks see Belay's name for a tool that both have.
        const claude::tool* shared = claude::find_tool(name);
        names.emplace_back(shared ? shared->belay_name : name);
    }
    const auto alternatives = support::expand_braces(pattern);
    if (!alternatives)
        return alternatives.error();

    for (const std::string& glob : *alternatives) {
        const auto matches = [&](const std::string& name) {
            return support::glob_matches(glob, name);
        };
        // Claude Code's MCP tools are not known in advance.
        if (std::ranges::any_of(names, matches) || (!foreign.empty() && glob.starts_with("mcp__")))
            continue;
        if (names.empty())
            return fail(R"("{}" matches no tool: none is loaded)", glob);
        const claude::tool* shared = foreign.empty() ? nullptr : claude::find_tool(glob);
        return fail(R"("{}" matches no tool; the nearest is "{}")", glob,
                    shared ? std::string(shared->belay_name) : support::nearest_word(glob, names));
    }
    return {};
}

} // namespace belay::runtime
