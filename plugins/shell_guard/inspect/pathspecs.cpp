#include "inspect/pathspecs.hpp"

#include "analyze/surroundings.hpp"

#include "support/fs/paths.hpp"

#include <fnmatch.h>

namespace belay::shell_guard {

pathspecs::pathspecs(const part& command) {
    static const word_list widening("--full-diff --follow --*-pathspecs");
    const std::vector<argument>& words = command.words;
    if (command.search.depth != search_depth::tracked ||
        std::ranges::any_of(words, [](const argument& word) { return widening.covers(word.text); }))
        return;
    for (const named_path& path : command.paths)
        if (const std::string_view excluded = excluded_by_pathspec(path.text); !excluded.empty())
            excludes_.emplace_back(excluded);
        else
            has_patterns_ |= path.text.starts_with(':') || has_any(path.text, "*?[");

    // Before `--`, a word may be a revision.
    const auto separator = std::ranges::find(words, "--", &argument::text);
    if (separator == words.end())
        return;
    for (const argument& word : std::span(separator + 1, words.end())) {
        if (!excluded_by_pathspec(word.text).empty())
            continue;
        const bool is_path = std::ranges::count(command.paths, word.text, &named_path::text) > 0;
        if (!is_path || word.text.empty() || is_one_of(word.text[0], ":/~") ||
            has(word.text, "..")) {
            includes_.clear();
            return;
        }
        includes_.push_back(word.text);
    }
}

bool pathspecs::selects(const std::filesystem::path& file,
                        const std::filesystem::path& folder) const {
    const std::string relative = file.lexically_relative(folder);
    const auto matches = [&](const std::string& given) {
        const std::string spec = std::filesystem::path(given).lexically_normal();
        return support::is_within(file, folder) &&
               (spec == "." || support::is_within(relative, spec) ||
                ::fnmatch(spec.c_str(), relative.c_str(), 0) == 0);
    };
    return (includes_.empty() || std::ranges::any_of(includes_, matches)) &&
           std::ranges::none_of(excludes_, matches);
}

} // namespace belay::shell_guard
