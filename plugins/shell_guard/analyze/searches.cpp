#include "analyze/searches.hpp"

namespace belay::shell_guard {
namespace {

std::optional<search_depth> depth_of(const used_option& used) {
    const effect& does = *used.listed->does;
    for (const effect& choice : does.values)
        if (std::ranges::any_of(choice.names.patterns(), [&](std::string_view pattern) {
                return !used.values.empty() && used.values[0].may_fit(pattern);
            }))
            return choice.searches;
    return does.searches;
}

} // namespace

folder_search search_of(const scanned& command) {
    folder_search search;
    search_depth own = command.path.back()->searches;
    for (const used_option& used : command.options) {
        const std::optional<search_depth> depth = depth_of(used);
        if (depth == search_depth::none && used.is_certain)
            own = search_depth::none;
        search.depth = std::max(search.depth, depth.value_or(search_depth::none));

        const search_filter filter = used.listed->does->filter;
        if (filter == search_filter::none || used.values.empty())
            continue;
        const std::string& glob = used.values[0].text;
        if (!is_one_of(mark::hole, glob) && used.is_certain)
            search.filters.emplace_back(filter, glob);
        else if (filter == search_filter::include || filter == search_filter::glob)
            search.filters.emplace_back(filter, "*");
    }
    search.depth = std::max(search.depth, own);
    return search;
}

} // namespace belay::shell_guard
