#include "inspect/file_sets.hpp"

#include "analyze/surroundings.hpp"

#include "support/fs/paths.hpp"

#include <glob.h>

namespace belay::shell_guard {
namespace {

namespace fs = std::filesystem;

bool runs_program(const part& command, std::string_view name) {
    return !command.words.empty() && program_name(command.words[0].text) == name;
}

file_set searched_by(const folder_search& search) {
    file_set files{.depth = search.depth,
                   .scope = {.dot_files = search.depth >= search_depth::hidden,
                             .ignored_files = search.depth >= search_depth::all,
                             .follows_links = search.depth == search_depth::linked},
                   .defaults_to_folder = search.depth != search_depth::none};
    for (const auto& [filter, glob] : search.filters) {
        if (filter == search_filter::glob)
            files.scope.add_ripgrep_glob(glob);
        else if (filter == search_filter::exclude_folder)
            files.scope.exclude_folders.push_back(glob);
        else
            files.scope.add_grep_glob(glob, filter == search_filter::include);
    }
    return files;
}

/// The globs of a find's `-name` tests, if every file that it gives must match one of them.
std::vector<std::string> names_in(std::span<const argument> tests) {
    static const word_list negations("! -not");
    static const word_list alternatives("-o -or ,");
    static const word_list actions("-exec* -ok* -print* -ls");
    std::vector<std::string> names;
    const auto word_at = [&](std::size_t at) { return at < tests.size() ? tests[at].text : ""; };
    const auto is_name_test = [&](std::size_t at) {
        return word_at(at) == "-name" && !negations.covers(word_at(at - 1));
    };
    bool is_acting = false;
    for (std::size_t at = 0; at < tests.size(); ++at) {
        const std::string& word = tests[at].text;
        is_acting |= actions.covers(word);
        if ((!is_acting && is_one_of(mark::hole, word)) ||
            (negations.covers(word) && word_at(at + 1) == "(") ||
            (alternatives.covers(word) && !(is_name_test(at - 2) && is_name_test(at + 1))))
            return {};
        if (is_name_test(at) && !is_acting)
            names.push_back(word_at(at + 1));
    }
    return names;
}

/// The files whose names a part gets from `find`, `git ls-files`, or any other command.
file_set computed_names(const std::vector<part>& parts, std::size_t index, bool is_substituted) {
    file_set files = searched_by({search_depth::all});
    const std::size_t distance = index > 0 && runs_program(parts[index - 1], "xargs") ? 2 : 1;
    if (is_substituted || index < distance)
        return files;
    const part& lister = parts[index - distance];
    const std::vector<argument>& words = lister.words;
    if (runs_program(lister, "git") && words.size() > 1 && words[1].text == "ls-files" &&
        std::ranges::none_of(words, [](const argument& word) {
            return word.text.starts_with('-') && word.text != "-z" && word.text != "--";
        }))
        files.depth = search_depth::tracked;
    if (!runs_program(lister, "find") || has(lister.source, "printf"))
        return files;
    std::size_t at = 1;
    for (; at < words.size() && !fits(words[at].text, "-*") && !has_any(words[at].text, "(!"); ++at)
        files.paths.push_back(named_path::of(words[at]));
    files.scope.include = names_in(std::span(words).subspan(at));
    return files;
}

/// In zsh, and in bash with `globstar`, `**` stands for any number of folders.
file_set below_double_star(const std::string& glob, bool globs_dot_files) {
    const std::string start = glob.substr(0, glob.rfind('/', glob.find("**")) + 1);
    return {.paths = {{.pattern = start.empty() ? "." : start}},
            .depth = search_depth::all,
            .scope = {.dot_files = globs_dot_files || has(glob, "/."),
                      .ignored_files = true,
                      .include = {glob.substr(glob.rfind('/') + 1)}}};
}

/// The variable that a word begins with, as in `$f` and `"${f}"/a`; empty for any other word.
std::string_view leading_variable(std::string_view source) {
    source.remove_prefix(source.starts_with('"') ? 1 : 0);
    if (!source.starts_with('$'))
        return {};
    const bool has_braces = source.starts_with("${");
    const std::string_view name = name_at(source, has_braces ? 2 : 1);
    return is_name(name) && (!has_braces || source.substr(2 + name.size()).starts_with('}')) ? name
                                                                                             : "";
}

/// Adds the names and globs that a word stands for. False if the line computes it.
bool add_values(const named_path& path, const std::vector<part>& parts,
                std::vector<named_path>& values) {
    const auto holes = std::ranges::count(path.pattern, mark::hole);
    if (holes == 0)
        values.push_back(path);
    if (holes == 0 || path.source.starts_with("<("))
        return true;
    const std::string_view name = leading_variable(path.source);
    if (holes > 1 || name.empty() || is_set_by_shell(name))
        return false;
    const std::string rest = path.pattern.substr(1);
    if (name == "HOME" || name == "PWD")
        values.push_back({.pattern = (name == "HOME" ? "~" : ".") + rest});
    for (const part& each : parts) {
        if (each.assigns != name)
            continue;
        const named_path& value = each.paths[0];
        if (is_one_of(mark::hole, value.pattern) || has(value.text, " "))
            return false;
        values.push_back({.pattern = value.text + value.pattern + rest});
    }
    return true; // What an inherited variable holds is the user's choice.
}

} // namespace

std::vector<file_set> files_read_by(const std::vector<part>& parts, std::size_t index) {
    const part& reader = parts[index];
    file_set named = searched_by(reader.search);
    named.globs_dot_files =
        std::ranges::any_of(parts, [](const part& each) { return runs_program(each, "shopt"); });
    named.tracked = pathspecs(reader);
    std::vector<file_set> sets;
    // The operands of other commands are mostly not files, as in `kubectl logs $(...)`.
    const bool shows_files =
        reader.search.depth != search_depth::none ||
        (reader.rating.level == risk::read && !reader.needs_network && reader.verb_count == 0);
    for (const named_path& path : reader.paths) {
        if (path.as != meaning::input ||
            (runs_program(reader, "git") && !excluded_by_pathspec(path.text).empty()))
            continue;
        named.defaults_to_folder &= !is_one_of(mark::hole, path.pattern);
        if (!add_values(path, parts, named.paths) && shows_files) {
            sets.push_back(computed_names(parts, index, has_any(path.source, "$`")));
            if (named.depth == search_depth::tracked) {
                sets.back().depth = named.depth;
                sets.back().tracked = named.tracked;
            }
            // A literal end, as in "$name".txt, rules out other names.
            const std::string end = path.pattern.substr(path.pattern.rfind(mark::hole) + 1);
            if (const std::size_t slash = end.rfind('/'); !end.empty())
                sets.back().scope.include = {slash == npos ? '*' + end : end.substr(slash + 1)};
        }
    }
    for (const named_path& path : named.paths)
        if (has(path.pattern, "**"))
            sets.push_back(below_double_star(path.pattern, named.globs_dot_files));
    sets.push_back(std::move(named));
    return sets;
}

std::vector<fs::path> expand_path(const named_path& path, const fs::path& folder,
                                  bool globs_dot_files) {
    const std::string& word = path.text.empty() ? path.pattern : path.text;
    if (word.empty())
        return {};
    std::vector<fs::path> paths{support::absolute_path(word, folder)};
    // As in HEAD:.env, if=.env and @.env.
    if (const std::size_t lead = word.find_last_of(":=@"); lead != npos && lead + 1 < word.size())
        paths.push_back(support::absolute_path(word.substr(lead + 1), folder));
    if (!path.text.empty() || !has_any(word, "*?["))
        return paths;

    const fs::path base = word.starts_with("~/") ? support::home_folder() : folder;
    std::string quoted_base;
    for (const char letter : base.native())
        quoted_base.append(is_one_of(letter, "*?[\\") ? "\\" : "") += letter;
    const std::string pattern = fs::path(quoted_base) / word.substr(word.starts_with("~/") ? 2 : 0);
    paths.clear();
    glob_t matches{};
    if (::glob(pattern.c_str(), GLOB_NOSORT | (globs_dot_files ? GLOB_PERIOD : 0), nullptr,
               &matches) == 0)
        for (const std::string_view match : std::span(matches.gl_pathv, matches.gl_pathc))
            if (!match.ends_with("/.") && !match.ends_with("/..")) // Bash leaves these out.
                paths.emplace_back(match);
    ::globfree(&matches);
    return paths;
}

} // namespace belay::shell_guard
