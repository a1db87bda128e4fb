#include "analyze/surroundings.hpp"

#include "support/fs/glob.hpp"
#include "support/secrets/private_files.hpp"
#include "support/text/ascii.hpp"

#include <belay/json.hpp>

#include <fmt/core.h>

#include <fnmatch.h>

#include <filesystem>

namespace belay::shell_guard {
namespace {

/// Each of the file's lists is an array of lines of patterns.
class pattern_list {
public:
    explicit pattern_list(std::string_view name) {
        static const json::value file = json::parse(
#include "surroundings.json.inc"
            , {}, {.allow_comments = true});
        for (const json::value& line : file.at(name).as_array())
            for (const std::string_view pattern : split_words(line.as_string()))
                patterns_.push_back(pattern);
    }

    bool covers(std::string_view text) const {
        return any([&](std::string_view pattern) {
            // Most patterns are ruled out by their last letter.
            return (pattern.back() == '*' || text.ends_with(pattern.back())) && fits(text, pattern);
        });
    }

    template <class Test>
    bool any(Test test) const {
        return std::ranges::any_of(patterns_, test);
    }

private:
    std::vector<std::string_view> patterns_;
};

std::string normal_path(const std::string& text) {
    if (!has(text, "//") && !has(text, "./"))
        return text;
    return std::filesystem::path(text).lexically_normal();
}

/// Whether a glob such as `/etc/sha*` or `~/.a?s/cred*` picks one of the best-known secrets.
bool globs_credentials(const std::string& glob) {
    static const pattern_list samples("credential_samples");
    const std::size_t hidden = glob.find("/.");
    const std::string tail = hidden == npos ? glob : glob.substr(hidden + 1);
    return samples.any([&](std::string_view sample) {
        return fnmatch(tail.c_str(), std::string(sample).c_str(), FNM_PATHNAME | FNM_PERIOD) == 0;
    });
}

/// The part after a home folder, in any of its spellings.
std::optional<std::string_view> below_home(std::string_view path, std::string_view source) {
    int names = 0; // In the home folder's own path.
    if (path.starts_with('~') || (path.starts_with(mark::hole) && has(source, "HOME")))
        names = 1;
    else if (path == "/root" || path.starts_with("/root/"))
        names = 2;
    else if (path.starts_with("/home/"))
        names = 3;
    else
        return std::nullopt;
    for (; names > 0; --names)
        path.remove_prefix(std::min(path.find('/'), path.size() - 1) + 1);
    return path;
}

/// Whether a path or a glob is the listed path, lies in it or holds it.
bool overlaps(std::string_view given, std::string_view listed) {
    while (!given.empty() && !listed.empty()) {
        const std::string_view name = given.substr(0, given.find('/'));
        const std::string_view other = listed.substr(0, listed.find('/'));
        if (name.starts_with('.') != other.starts_with('.') || !support::glob_matches(name, other))
            return false;
        given.remove_prefix(std::min(name.size() + 1, given.size()));
        listed.remove_prefix(std::min(other.size() + 1, listed.size()));
    }
    return true;
}

/// By the list that the file tools and the sandbox use too. `path` is normal.
bool is_listed_credential(std::string_view path, std::string_view source) {
    // Git names a file as REVISION:PATH.
    if (support::is_credential_file(path.substr(path.rfind(':') + 1)))
        return true;
    const auto holds_path = [&](std::string_view listed) {
        return path.starts_with(listed) &&
               (path.size() == listed.size() || path[listed.size()] == '/');
    };
    if (std::ranges::any_of(support::machine_credentials(), holds_path))
        return true;
    const auto in_home = below_home(path, source);
    const auto is_touched = [&](std::string_view listed) {
        return in_home ? overlaps(*in_home, listed) : path == listed;
    };
    return std::ranges::any_of(support::home_credentials(), is_touched) ||
           std::ranges::any_of(support::config_credentials(), [&](const char* listed) {
               return (in_home || path.starts_with(".config/")) &&
                      is_touched(std::string(".config/") + listed);
           });
}

finding rate_socket(const argument& path) {
    static const pattern_list sockets("sockets");
    return sockets.covers(path.text) ? inconclusive("it opens a network connection") : finding{};
}

} // namespace

std::string_view program_name(std::string_view command_word) {
    static const pattern_list folders("program_folders");
    const std::size_t slash = command_word.rfind('/');
    return slash != npos && folders.covers(command_word.substr(0, slash))
               ? command_word.substr(slash + 1)
               : command_word;
}

bool reads_part_of_input(std::string_view command_word) {
    static const pattern_list names("unbuffered_readers");
    return names.covers(program_name(command_word));
}

std::string_view excluded_by_pathspec(std::string_view word) {
    for (const std::string_view magic : {":!", ":^", ":(exclude)"})
        if (word.starts_with(magic) && !has(word, "..") && !is_one_of(mark::hole, word))
            return word.substr(magic.size());
    return {};
}

finding rate_reading(const argument& path) {
    static const pattern_list suspects("suspect_files");
    static const pattern_list exceptions("public_files");
    if (!has_any(path.text, "./_~") && path.text != "shadow" && path.text != "credentials" &&
        !has(path.source, "HOME"))
        return {};
    if (!excluded_by_pathspec(path.text).empty())
        return {};
    std::string text = normal_path(path.text);
    const bool is_globbed = !path.is_literal() && has_any(text, "*?[") && globs_credentials(text);
    const bool is_listed = is_listed_credential(text, path.source);
    if (!text.starts_with('/'))
        text.insert(0, 1, '/');
    if (is_globbed || ((is_listed || suspects.covers(text)) && !exceptions.covers(text)))
        return inconclusive(fmt::format("{} holds credentials", path.source));
    return rate_socket(path);
}

bool is_npm_config(std::string_view path) {
    return path == ".npmrc" || path.ends_with("/.npmrc");
}

finding rate_entering(const argument& folder) {
    const std::string path = normal_path(folder.text);
    const auto in_home = below_home(path, folder.source);
    return in_home && !in_home->empty() ? rate_reading(folder) : finding{};
}

bool looks_like_file(const argument& word) {
    static const pattern_list files("file_like_words");
    const std::string_view name = std::string_view(word.text).substr(word.text.rfind('/') + 1);
    // A dot next to a digit is part of a version, as in v1.2, 2.x and 1.0.0.rc, not an extension.
    const std::size_t dot = name.rfind('.');
    const bool has_extension = dot != npos && dot + 1 < name.size() && !is_digit(name[dot + 1]) &&
                               name[dot + 1] != mark::hole &&
                               (dot == 0 || !is_digit(name[dot - 1]));
    return has_extension || files.covers(word.text) || files.covers(name) || has(word.text, "*");
}

finding discards_changes(std::string_view file) {
    return {risk::destructive, fmt::format("it throws away uncommitted changes in {}; git switch "
                                           "changes the branch",
                                           file)};
}

finding rate_writing(const argument& path, bool replaces) {
    static const pattern_list sinks("sinks");
    static const pattern_list devices("devices");
    if (path.is_literal() && sinks.covers(path.text))
        return {};
    if (devices.covers(normal_path(path.text)) || (replaces && is_system_critical(path)))
        return {risk::destructive, fmt::format("it overwrites {}", path.source)};
    finding result{risk::write,
                   fmt::format("it writes to {}; print to standard output instead", path.source)};
    result.raise(rate_socket(path));
    return result;
}

bool is_system_critical(const argument& path) {
    static const pattern_list vital("vital_paths");
    std::string text =
        path.source == "$HOME" || path.source == "\"$HOME\"" ? "~" : normal_path(path.text);
    while (text.size() > 1 && is_one_of(text.back(), "/*"))
        text.pop_back();
    return vital.covers(text);
}

finding rate_assignment(std::string_view name, const argument& value, bool is_exported) {
    static const pattern_list harmless("harmless_variables");
    static const pattern_list harmless_settings("harmless_settings");
    static const pattern_list steering("steering_variables");
    if (harmless.covers(name))
        return {};
    if (value.is_literal() && !has(value.text, "..") &&
        harmless_settings.covers(fmt::format("{}={}", name, value.text)))
        return {};
    // Programs take their settings from names in upper case, but for the few that are listed.
    const bool is_private =
        !is_exported || std::ranges::none_of(name, is_upper) || holds_operand(name);
    if (is_private && !steering.covers(name))
        return {};
    return inconclusive(
        fmt::format("setting {} can change what a program runs; leave it out", name));
}

bool is_set_by_shell(std::string_view name) {
    static const pattern_list names("shell_variables");
    return names.covers(name);
}

bool holds_operand(std::string_view name) {
    static const pattern_list names("operand_variables");
    return names.covers(support::lower_case(name));
}

finding rate_printing(const argument& text) {
    static const pattern_list credentials("credential_variables");
    const std::string_view source = text.is_literal() ? "" : text.source;
    for (std::size_t at = source.find('$'); at != npos; at = source.find('$', at + 1)) {
        const std::string_view name =
            name_at(source, at + (source.substr(at).starts_with("${") ? 2 : 1));
        if (credentials.covers(name))
            return inconclusive(
                fmt::format("it prints {}; test -n tells whether that is set", name));
    }
    return {};
}

} // namespace belay::shell_guard
