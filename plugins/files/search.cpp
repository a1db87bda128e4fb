// glob and grep.
#include "file_search.hpp"
#include "tools.hpp"
#include "tree_walk.hpp"

#include "support/fs/regular_file.hpp"
#include "support/json/fields.hpp"
#include "support/text/text.hpp"

#include <boost/algorithm/string/replace.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <future>
#include <map>
#include <mutex>
#include <thread>

namespace belay::files {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t default_glob_limit = 500;
constexpr std::size_t default_grep_limit = 200;
constexpr unsigned max_threads = 8;

std::string given_root(const scope& where, const json::object& input) {
    return field_or(input, "path", where.workspace.native());
}

/// Frameworks name folders `[id]`, and a model writes them unquoted. So brackets also match
/// themselves: in the folders alone, for `[id]/*.[jt]s`, or everywhere.
void add_literal_bracket_patterns(std::vector<std::string>& patterns) {
    for (const std::string& pattern : std::vector(patterns)) {
        if (pattern.find('[') == std::string::npos || pattern.find('\\') != std::string::npos)
            continue;
        const std::size_t name = pattern.rfind('/') + 1;
        const auto quoted = [](const std::string& part) {
            return boost::replace_all_copy(part, "[", "\\[");
        };
        patterns.push_back(quoted(pattern.substr(0, name)) + pattern.substr(name));
        patterns.push_back(quoted(pattern));
    }
}

/// The patterns for a glob, from the root. None can leave it, so a guard that has judged `path`
/// has judged the whole search.
result<std::vector<std::string>> patterns_below(const fs::path& root, std::string_view glob) {
    if (const fs::path prefix = root / ""; glob.starts_with(prefix.native()))
        glob.remove_prefix(prefix.native().size());
    auto patterns = support::expand_braces(glob);
    if (!patterns)
        return patterns;
    for (std::string& pattern : *patterns) {
        const fs::path parts = pattern;
        if (parts.is_absolute() || std::ranges::count(parts, fs::path("..")) > 0)
            return fail("a glob cannot be absolute or hold `..`; give the folder as `path`");
        pattern = parts.lexically_normal();
        if (pattern.ends_with('/'))
            pattern += "**";
    }
    add_literal_bracket_patterns(*patterns);
    return patterns;
}

result<walk_options> plan_walk(const scope& where, const json::object& input,
                               std::string_view glob) {
    const auto root = where.resolve(given_root(where, input));
    if (!root)
        return root.error();
    if (::access(root->c_str(), R_OK) != 0)
        return failure{support::last_error()};
    walk_options options{.root = *root, .include_ignored = field_or(input, "all", false)};
    for (const json::value& rules : array_field(input, "exclude"))
        options.exclude.emplace_back(rules.as_string());
    if (glob.empty())
        return options;
    const bool negated = glob.starts_with('!');
    auto patterns = patterns_below(*root, glob.substr(negated ? 1 : 0));
    if (!patterns)
        return patterns.error();
    options.patterns = std::move(*patterns);
    options.negated = negated;
    return options;
}

/// For a path that a walk has just seen to be a regular file.
support::descriptor open_walked(const std::string& path) {
    return support::descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
}

bool is_binary(const std::string& path) {
    std::array<char, support::text_probe_bytes> start;
    const ssize_t size = ::read(open_walked(path).get(), start.data(), start.size());
    return size > 0 && starts_as_binary({start.data(), static_cast<std::size_t>(size)});
}

struct findings {
    std::map<std::string, std::vector<found_line>> files;
    std::size_t matches = 0;
    skipped_paths skipped;

    void add(const std::string& path, file_matches found) {
        matches += std::ranges::count(found.lines, true, &found_line::is_match);
        if (!found.lines.empty())
            files.emplace(path, std::move(found.lines));
        if (!found.caveat.empty())
            skipped.text_files.emplace(path, found.caveat);
    }
};

/// Threads take files in order and finish what they have taken, so the first `limit` matches are
/// the same however they are scheduled.
findings search_tree(tree_walk& walk, const search_request& request, std::size_t limit,
                     const std::stop_token& stop) {
    findings found;
    std::mutex mutex;
    const auto next_path = [&] {
        const std::lock_guard lock(mutex);
        return found.matches > limit ? std::nullopt : walk.next();
    };
    const auto work = [&] {
        line_reader reader(stop);
        while (const auto path = next_path()) {
            support::descriptor file = open_walked(*path);
            if (!file) {
                const std::lock_guard lock(mutex);
                ++found.skipped.unreadable;
                continue;
            }
            reader.open(std::move(file));
            result<file_matches> matches = search_file(reader, request);
            const std::lock_guard lock(mutex);
            if (matches)
                found.add(*path, std::move(*matches));
            else if (reader.is_binary())
                ++found.skipped.binary;
            else
                found.skipped.text_files.emplace(*path, "not searched: " + matches.error().message);
        }
    };
    std::vector<std::future<void>> others(
        std::clamp(std::thread::hardware_concurrency(), 1U, max_threads) - 1);
    for (std::future<void>& other : others)
        other = std::async(std::launch::async, work);
    work();
    for (std::future<void>& other : others)
        other.get();
    found.skipped.unreadable += walk.skipped().unreadable;
    found.skipped.ignored = walk.skipped().ignored;
    found.skipped.links = walk.skipped().links;
    return found;
}

result<findings> search_one(const fs::path& path, const search_request& request,
                            const std::stop_token& stop) {
    auto file = support::open_regular_file(path);
    if (!file)
        return file.error();
    line_reader reader(stop);
    reader.open(std::move(*file));
    auto lines = search_file(reader, request);
    if (!lines)
        return lines.error();
    findings found;
    found.add(path, std::move(*lines));
    return found;
}

/// `path:line:text` for matches and `path-line-text` around them, until `room` is used up.
std::string format_lines(const std::string& path, const std::vector<found_line>& lines,
                         std::size_t context, std::size_t& room) {
    std::string text;
    std::size_t last_match = 0;
    for (const found_line& line : lines) {
        if (room == 0 && (line.is_match || line.number > last_match + context))
            break;
        if (line.is_match) {
            --room;
            last_match = line.number;
        }
        text += fmt::format("{0}{1}{2}{3}{2}{4}", text.empty() ? "" : "\n", path,
                            line.is_match ? ':' : '-', line.number, line.text);
    }
    return text;
}

struct search_summary {
    std::size_t count = 0;
    bool capped = false;
    skipped_paths skipped{};
};

tool_result finish_listing(const scope& where, listing lines, const search_summary& summary,
                           const std::string& if_empty) {
    if (summary.capped)
        lines.remark(
            fmt::format("[Capped at {}: there are more. Narrow the search, or raise `limit`.]",
                        support::count_of(summary.count, "result")));
    else
        summary.skipped.report_unexpected(where, lines, summary.count == 0);
    tool_result answer = std::move(lines).finish(if_empty);
    answer.data["count"] = summary.count;
    answer.data["truncated"] = summary.capped;
    return answer;
}

} // namespace

tool_result glob(const scope& where, const json::object& input, const std::stop_token& stop) {
    const std::string place = where.display(given_root(where, input));
    const std::string_view pattern = text_field(input, "pattern");
    auto options = plan_walk(where, input, pattern);
    if (!options)
        return cannot("search", place, options.error());
    if (!fs::is_directory(options->root))
        return cannot("search", place, fail("`path` must be a directory"));
    options->include_links = true;
    const bool all = options->include_ignored;
    const std::size_t limit = size_field(input, "limit", default_glob_limit);

    tree_walk walk(where, std::move(*options), stop);
    listing lines;
    search_summary summary;
    while (const auto path = walk.next()) {
        if (!all && is_binary(*path))
            continue;
        summary.capped = summary.count == limit;
        if (summary.capped)
            break;
        const std::string shown = where.display(*path);
        lines.add(shown, shown);
        ++summary.count;
    }
    if (stop.stop_requested())
        return cannot("search", place, fail("the call was stopped"));
    summary.skipped.unreadable = walk.skipped().unreadable;
    const bool is_flat = pattern.find('/') == std::string_view::npos && pattern != "**";
    return finish_listing(
        where, std::move(lines), summary,
        fmt::format("No files match. To search the text inside files, use grep.{}{}",
                    is_flat ? " Begin the pattern with **/ to look in subfolders." : "",
                    all ? "" : " Ignored and binary files are listed only with `all`."));
}

tool_result grep(const scope& where, const json::object& input, const std::stop_token& stop) {
    auto pattern = line_pattern::compile(field_or<std::string>(input, "pattern"),
                                         field_or(input, "ignore_case", false));
    if (!pattern && text_field(input, "pattern").starts_with('*'))
        return tool_error("The pattern is a regular expression, which cannot begin with *. To "
                          "find a word, give only the word.");
    if (!pattern)
        return tool_error(fmt::format("The pattern is not a valid regular expression: {}. Put a "
                                      "backslash before ( [ {{ . * + ? to match them as they are. "
                                      "RE2 has no lookaround and no backreferences.",
                                      pattern.error().message));
    const std::string place = where.display(given_root(where, input));
    std::string names(text_field(input, "glob"));
    if (!names.empty() && names.find('/') == std::string::npos)
        names.insert(names.starts_with('!') ? 1 : 0, "**/");
    auto options = plan_walk(where, input, names);
    if (!options)
        return cannot("search", place, options.error());

    const std::size_t limit = size_field(input, "limit", default_grep_limit);
    const bool files_only = field_or(input, "files_only", false);
    const search_request request{.pattern = std::move(*pattern),
                                 .context = files_only ? 0 : size_field(input, "context", 0),
                                 .max_matches = files_only ? 1 : limit + 1,
                                 .needs_utf8 = !is_ascii(text_field(input, "pattern"))};
    result<findings> found;
    if (fs::is_directory(options->root)) {
        tree_walk walk(where, std::move(*options), stop);
        found = search_tree(walk, request, limit, stop);
    } else {
        found = search_one(options->root, request, stop);
    }
    if (stop.stop_requested())
        found = fail("the call was stopped");
    if (!found)
        return cannot("search", place, found.error());

    listing lines;
    std::size_t room = limit;
    for (auto file = found->files.begin(); file != found->files.end() && room > 0; ++file) {
        const std::string shown = where.display(file->first);
        const std::string text = format_lines(shown, file->second, request.context, room);
        lines.add(shown, files_only ? shown : text);
    }
    const bool is_phrase = text_field(input, "pattern").find(' ') != std::string_view::npos;
    return finish_listing(
        where, std::move(lines), {limit - room, found->matches > limit, found->skipped},
        fmt::format("No matches.{}{}{}", found->skipped.describe_usual_skips(),
                    is_phrase ? " Try grep with a single word of this pattern." : "",
                    names.empty() ? "" : " Leave `glob` out to search every file."));
}

} // namespace belay::files
