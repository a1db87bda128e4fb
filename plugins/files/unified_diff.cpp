#include "unified_diff.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <vector>

namespace belay::files {
namespace {

using lines = std::span<const std::string_view>;

constexpr int max_edits = 2000;
constexpr std::size_t context = 3;

std::vector<std::string_view> lines_with_ends(std::string_view text) {
    std::vector<std::string_view> split;
    while (!text.empty()) {
        split.push_back(text.substr(0, std::min(text.find('\n'), text.size()) + 1));
        text.remove_prefix(split.back().size());
    }
    return split;
}

/// In Myers's algorithm, `reach[d][i]` is how many old lines the best path has used that has `d`
/// edits, `i` of them deletions.
using reach_table = std::vector<std::vector<int>>;

bool ends_in_insertion(const reach_table& reach, int edits, int deletions) {
    return deletions == 0 ||
           (deletions < edits && reach[edits - 1][deletions - 1] < reach[edits - 1][deletions]);
}

/// How many old lines that path has used just after its last edit.
int after_edit(const reach_table& reach, int edits, int deletions) {
    if (edits == 0)
        return 0;
    return ends_in_insertion(reach, edits, deletions) ? reach[edits - 1][deletions]
                                                      : reach[edits - 1][deletions - 1] + 1;
}

std::string trace_back(const reach_table& reach, int edits, int deletions) {
    std::string script;
    for (; edits >= 0; --edits) {
        script.append(reach[edits][deletions] - after_edit(reach, edits, deletions), ' ');
        if (edits > 0)
            script += ends_in_insertion(reach, edits, deletions) ? '+' : '-';
        if (script.ends_with('-'))
            --deletions;
    }
    return {script.rbegin(), script.rend()};
}

/// One of ' ', '-' and '+' for each line of the diff.
std::string edit_script(lines before, lines after) {
    reach_table reach;
    for (int edits = 0; edits <= max_edits; ++edits) {
        reach.emplace_back(edits + 1);
        for (int deletions = 0; deletions <= edits; ++deletions) {
            int from = after_edit(reach, edits, deletions);
            int to = from + edits - 2 * deletions;
            for (; from < std::ssize(before) && to < std::ssize(after); ++from, ++to)
                if (before[from] != after[to])
                    break;
            reach[edits][deletions] = from;
            if (from == std::ssize(before) && to == std::ssize(after))
                return trace_back(reach, edits, deletions);
        }
    }
    const std::size_t head = std::ranges::mismatch(before, after).in1 - before.begin();
    before = before.subspan(head);
    after = after.subspan(head);
    const std::size_t tail =
        std::mismatch(before.rbegin(), before.rend(), after.rbegin(), after.rend()).first -
        before.rbegin();
    return std::string(head, ' ') + std::string(before.size() - tail, '-') +
           std::string(after.size() - tail, '+') + std::string(tail, ' ');
}

/// Where the hunk ends whose first change is at `change`.
std::size_t hunk_end(std::string_view script, std::size_t change) {
    const std::size_t gap = script.find(std::string(2 * context + 1, ' '), change);
    return std::min(script.find_last_not_of(' ', gap) + 1 + context, script.size());
}

std::string range(std::size_t start, std::size_t end) {
    return fmt::format("{},{}", end > start ? start + 1 : start, end - start);
}

} // namespace

std::string diff_hunks(std::string_view before, std::string_view after) {
    const std::vector<std::string_view> old_lines = lines_with_ends(before);
    const std::vector<std::string_view> new_lines = lines_with_ends(after);
    const std::string script = edit_script(old_lines, new_lines);
    std::string diff;
    std::size_t at = 0;
    std::size_t from = 0;
    std::size_t to = 0;
    for (std::size_t change = 0;
         (change = script.find_first_not_of(' ', at)) != std::string::npos;) {
        const std::size_t skipped = change - at - std::min(change - at, context);
        const std::size_t first_from = from += skipped;
        const std::size_t first_to = to += skipped;
        const std::size_t end = hunk_end(script, change);
        std::string body;
        for (at += skipped; at < end; ++at) {
            const std::string_view line = script[at] == '+' ? new_lines[to] : old_lines[from];
            from += script[at] == '+' ? 0 : 1;
            to += script[at] == '-' ? 0 : 1;
            body.append(1, script[at]).append(line);
            if (!line.ends_with('\n'))
                body += "\n\\ No newline at end of file\n";
        }
        diff +=
            fmt::format("@@ -{} +{} @@\n{}", range(first_from, from), range(first_to, to), body);
    }
    return diff;
}

} // namespace belay::files
