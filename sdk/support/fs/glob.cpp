#include "support/fs/glob.hpp"

#include "support/text/text.hpp"

#include <boost/nowide/utf/utf.hpp>

#include <algorithm>
#include <cwctype>
#include <ranges>

namespace belay::support {
namespace {

namespace utf = boost::nowide::utf;
using std::string_view;
constexpr auto none = string_view::npos;

/// Consumes one character, or one byte of invalid UTF-8.
utf::code_point take_character_or_byte(string_view& text) {
    const char* end = text.data();
    const utf::code_point character = utf::utf_traits<char>::decode(end, end + text.size());
    const bool valid = character != utf::illegal && character != utf::incomplete;
    const auto byte = static_cast<unsigned char>(text.front());
    text.remove_prefix(valid ? end - text.data() : 1);
    return valid ? character : byte;
}

utf::code_point take_quoted_character(string_view& pattern) {
    if (pattern.size() > 1 && pattern.front() == '\\')
        pattern.remove_prefix(1);
    return take_character_or_byte(pattern);
}

/// Takes one member of a class: a character, a range or a `[:name:]`.
bool take_member(string_view& pattern, utf::code_point character) {
    if (const auto end = pattern.find(":]", 2); pattern.starts_with("[:") && end != none) {
        const std::string name(pattern.substr(2, end - 2));
        pattern.remove_prefix(end + 2);
        return character < 0x80 && std::iswctype(character, std::wctype(name.c_str())) != 0;
    }
    const utf::code_point low = take_quoted_character(pattern);
    if (pattern.size() < 2 || pattern[0] != '-' || pattern[1] == ']')
        return character == low;
    pattern.remove_prefix(1);
    const utf::code_point high = take_quoted_character(pattern);
    return character >= low && character <= high;
}

/// Takes what stands for one character. A class that is not closed matches nothing, as in git.
bool take_single(string_view& pattern, utf::code_point character) {
    const char kind = pattern.front();
    if (kind != '?' && kind != '[')
        return take_quoted_character(pattern) == character;
    pattern.remove_prefix(1);
    if (kind == '?')
        return true;
    const bool negated = pattern.starts_with('!') || pattern.starts_with('^');
    pattern.remove_prefix(negated ? 1 : 0);
    bool found = false;
    while (!pattern.empty()) {
        found = take_member(pattern, character) || found;
        if (pattern.starts_with(']')) {
            pattern.remove_prefix(1);
            return found != negated;
        }
    }
    return false;
}

/// On a mismatch, it is enough to backtrack to the latest `*`. glob_matches does the same.
bool name_matches(string_view pattern, string_view name) {
    std::optional<string_view> after_star;
    string_view retry;
    while (!name.empty()) {
        if (pattern.starts_with('*')) {
            pattern.remove_prefix(1);
            after_star = pattern;
            retry = name;
        } else if (pattern.empty() || !take_single(pattern, take_character_or_byte(name))) {
            if (!after_star)
                return false;
            take_character_or_byte(retry);
            pattern = *after_star;
            name = retry;
        }
    }
    return pattern.find_first_not_of('*') == none;
}

string_view take_name(string_view& path) {
    const string_view name = path.substr(0, path.find('/'));
    path.remove_prefix(std::min(name.size() + 1, path.size()));
    return name;
}

bool spans_folders(string_view name) {
    return name.size() > 1 && name.find_first_not_of('*') == none;
}

/// Where the first innermost `{a,b}` has its braces and commas. Empty if there is none.
std::vector<std::size_t> find_alternatives(string_view pattern) {
    std::vector<std::vector<std::size_t>> open;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
        if (pattern[at] == '\\') {
            ++at;
        } else if (pattern[at] == '{') {
            open.push_back({at});
        } else if (!open.empty() && (pattern[at] == ',' || pattern[at] == '}')) {
            open.back().push_back(at);
            if (pattern[at] == ',')
                continue;
            if (open.back().size() > 2)
                return open.back();
            open.pop_back();
        }
    }
    return {};
}

string_view without_trailing_spaces(string_view line) {
    std::size_t end = 0;
    for (std::size_t at = 0; at < line.size(); ++at) {
        if (line[at] == '\\')
            end = ++at + 1;
        else if (line[at] != ' ')
            end = at + 1;
    }
    return line.substr(0, end);
}

} // namespace

bool glob_matches(string_view pattern, string_view path) {
    std::optional<string_view> after_stars;
    string_view retry;
    while (!path.empty()) {
        const string_view wanted = take_name(pattern);
        if (spans_folders(wanted)) {
            if (pattern.empty())
                return true;
            after_stars = pattern;
            retry = path;
        } else if (!name_matches(wanted, take_name(path))) {
            if (!after_stars)
                return false;
            take_name(retry);
            pattern = *after_stars;
            path = retry;
        }
    }
    return pattern.empty();
}

bool glob_reaches_below(string_view pattern, string_view folder) {
    while (!folder.empty()) {
        const string_view wanted = take_name(pattern);
        if (spans_folders(wanted))
            return true;
        if (!name_matches(wanted, take_name(folder)))
            return false;
    }
    return !pattern.empty();
}

result<std::vector<std::string>> expand_braces(string_view pattern) {
    constexpr std::size_t max_patterns = 256;
    std::vector<std::string> plain;
    std::vector<std::string> pending{std::string(pattern)};
    for (std::size_t made = 1; !pending.empty();) {
        const std::string text = std::move(pending.back());
        pending.pop_back();
        const std::vector<std::size_t> marks = find_alternatives(text);
        if (marks.empty() && std::ranges::find(plain, text) == plain.end())
            plain.push_back(text);
        for (std::size_t end = marks.size(); end > 1; --end)
            pending.push_back(text.substr(0, marks.front()) +
                              text.substr(marks[end - 2] + 1, marks[end - 1] - marks[end - 2] - 1) +
                              text.substr(marks.back() + 1));
        made += marks.empty() ? 0 : marks.size() - 2;
        if (made > max_patterns)
            return fail("the braces stand for more than {} patterns", max_patterns);
    }
    return plain;
}

path_rules::path_rules(string_view text) {
    for (string_view line : split_lines(without_bom(text))) {
        if (line.starts_with('#'))
            continue;
        line = without_trailing_spaces(line);
        rule next;
        next.negated = line.starts_with('!');
        line.remove_prefix(next.negated ? 1 : 0);
        next.folders_only = line.ends_with('/');
        line.remove_suffix(next.folders_only ? 1 : 0);
        next.anchored = line.find('/') != none;
        line.remove_prefix(line.starts_with('/') ? 1 : 0);
        next.pattern = line;
        next.plain_end = line.substr(line.find_last_of("*?[]\\/") + 1);
        if (!line.empty())
            rules_.push_back(std::move(next));
    }
}

std::optional<bool> path_rules::judge(string_view path, bool is_folder) const {
    const string_view name = path.substr(path.rfind('/') + 1);
    for (const rule& line : std::views::reverse(rules_)) {
        if ((line.folders_only && !is_folder) || !name.ends_with(line.plain_end))
            continue;
        if (line.anchored ? glob_matches(line.pattern, path) : name_matches(line.pattern, name))
            return !line.negated;
    }
    return std::nullopt;
}

bool path_rules::covers(string_view path, bool is_folder) const {
    for (auto end = path.find('/'); end != none; end = path.find('/', end + 1))
        if (judge(path.substr(0, end), true).value_or(false))
            return true;
    return !path.empty() && judge(path, is_folder).value_or(false);
}

string_view path_for_rules(string_view path, string_view workspace) {
    if (path.starts_with(workspace) &&
        (path.size() == workspace.size() || path[workspace.size()] == '/'))
        path.remove_prefix(workspace.size());
    return path.substr(path.starts_with('/') ? 1 : 0);
}

} // namespace belay::support
