#include "runtime/tool_patterns.hpp"

#include "support/fs/glob.hpp"
#include "support/text/text.hpp"

#include <algorithm>

namespace belay::runtime {

result<void> check_tool_pattern(std::string_view pattern, std::span<const std::string> own,
                                const std::map<std::string, std::string>& foreign) {
    std::vector<std::string> names(own.begin(), own.end());
    for (const auto& [name, for_hooks] : foreign)
        names.push_back(for_hooks);
    const auto alternatives = support::expand_braces(pattern);
    if (!alternatives)
        return alternatives.error();

    for (const std::string& glob : *alternatives) {
        const auto matches = [&](const std::string& name) {
            return support::glob_matches(glob, name);
        };
        // Another agent's MCP tools are not known in advance.
        if (std::ranges::any_of(names, matches) || (!foreign.empty() && glob.starts_with("mcp__")))
            continue;
        if (names.empty())
            return fail(R"("{}" matches no tool: none is loaded)", glob);
        return fail(R"("{}" matches no tool; the nearest is "{}")", glob,
                    foreign.contains(glob) ? foreign.at(glob) : support::nearest_word(glob, names));
    }
    return {};
}

} // namespace belay::runtime
