#include "sandbox/git_config.hpp"

#include "support/text/ascii.hpp"
#include "support/text/text.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

namespace belay::sandbox {
namespace {

// clang-format off
/// Keys that name a program, in any section. `required` is listed too, or a filter whose program is
/// disabled would fail.
constexpr auto program_keys = std::to_array<std::string_view>({
    "clean", "smudge", "process", "required", "textconv", "command", "external", "driver", "cmd",
    "program", "helper", "askpass", "sshcommand", "gitproxy", "uploadpack", "receivepack", "vcs",
    "fsmonitor", "pager", "editor", "alternaterefscommand", "defaultkeycommand", "packobjectshook",
    "path"});

constexpr auto plain_keys = std::to_array<std::string_view>({
    "core.repositoryformatversion", "core.filemode", "core.bare", "core.logallrefupdates",
    "core.ignorecase", "core.precomposeunicode", "core.symlinks", "core.autocrlf", "core.eol",
    "core.quotepath", "core.excludesfile", "extensions.objectformat", "extensions.refstorage",
    "user.name", "user.email", "init.defaultbranch", "pull.rebase", "commit.gpgsign",
    "remote.url", "remote.fetch", "branch.remote", "branch.merge", "safe.directory"});
// clang-format on

bool is_key_letter(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '-';
}

/// The name in `[name]` or `[name "subsection"]`; empty for a line of any other form.
std::string section_name(std::string_view line) {
    const std::size_t end = line.find_first_of(" ]");
    const std::string_view rest = line.substr(std::min(end, line.size()));
    const bool is_plain = rest == "]" || (rest.starts_with(" \"") && rest.ends_with("\"]") &&
                                          std::ranges::count(rest, '"') == 2);
    return is_plain ? support::lower_case(line.substr(1, end - 1)) : "";
}

} // namespace

// A key cannot be quoted or split, so this needs no parser that could disagree with git's.
std::string disable_git_programs(std::string_view config) {
    std::string changed;
    while (!config.empty()) {
        const auto size = std::ranges::find_if_not(config, is_key_letter) - config.begin();
        const std::string_view word = config.substr(0, std::max<std::ptrdiff_t>(size, 1));
        config.remove_prefix(word.size());
        const std::size_t next = size == 0 ? config.npos : config.find_first_not_of(" \t\r");
        if (next != config.npos && config[next] == '=' &&
            std::ranges::count(program_keys, support::lower_case(word)) > 0)
            changed += "disabled-";
        changed += word;
    }
    return changed;
}

plain_git_config plain_git_settings(std::string_view config) {
    plain_git_config plain;
    std::string section;
    std::string header; // Kept back until a setting needs it: a subsection can hold a token.
    for (std::string_view line : support::split_lines(config)) {
        line = support::trim(line);
        if (line.empty() || line.starts_with('#') || line.starts_with(';'))
            continue;
        const bool has_escape = line.find('\\') != std::string_view::npos;
        if (line.starts_with('[')) {
            section = has_escape ? "" : section_name(line);
            header = std::string(line) + '\n';
            plain.is_whole = plain.is_whole && !section.empty();
            continue;
        }
        const std::string key =
            section + '.' + support::lower_case(support::trim(line.substr(0, line.find('='))));
        if (!has_escape && std::ranges::count(plain_keys, key) > 0)
            plain.text.append(std::exchange(header, {})).append(line).push_back('\n');
        else
            plain.is_whole = false;
    }
    return plain;
}

} // namespace belay::sandbox
