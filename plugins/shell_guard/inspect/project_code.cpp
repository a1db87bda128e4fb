#include "inspect/project_code.hpp"

#include "analyze/surroundings.hpp"

#include "support/fs/paths.hpp"
#include "support/fs/regular_file.hpp"
#include "support/text/text.hpp"

#include <fmt/core.h>

#include <unistd.h>

#include <array>
#include <ranges>

namespace belay::shell_guard {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_version_file_bytes = 65536;

bool is_shim_folder(const fs::path& folder) {
    return folder.filename() == "shims";
}

/// Whether the file does more than name versions: it has a path, a template, or one of mise's
/// settings that load code.
bool redirects_shims(const fs::path& file) {
    static const word_list in_any("path:* *../* /* ./* ~/* *{{* *{%* *$* *`*");
    static const word_list in_toml("*path* *{{* *{%* _.* [hooks* [plugins* [env._*");
    const auto text = support::read_regular_file(file, max_version_file_bytes);
    if (std::error_code absent; !text)
        return exists(file, absent) && !is_directory(file, absent);
    const word_list& suspects = file.extension() == ".toml" ? in_toml : in_any;
    for (const std::string_view line : support::split_lines(*text))
        for (const std::string_view word : split_words(line)) {
            if (word.starts_with('#') && &suspects == &in_any && !has(line, "{"))
                break;
            if (suspects.covers(word))
                return true;
        }
    return false;
}

/// The file in this folder that redirects shims; empty if there is none.
fs::path find_version_file(const fs::path& folder) {
    static const word_list names(".tool-versions .*-version .nvmrc mise*.toml .mise*.toml");
    static const word_list mise_names("mise*.toml config*.toml");
    for (const std::string_view subfolder : {"", ".config", ".config/mise", ".mise", "mise"}) {
        std::error_code error;
        for (fs::directory_iterator entry(folder / subfolder, error), end; entry != end;
             entry.increment(error))
            if ((subfolder.empty() ? names : mise_names)
                    .covers(entry->path().filename().native()) &&
                redirects_shims(*entry))
                return *entry;
    }
    return {};
}

/// The NAME in a script's `#!/usr/bin/env NAME`; empty for any other file.
std::string interpreter_of(const fs::path& program) {
    std::array<char, 128> start{};
    const auto file = support::open_regular_file(program);
    if (!file || ::read(file->get(), start.data(), start.size() - 1) <= 0)
        return {};
    const std::string_view text = start.data();
    const auto words = split_words(text.substr(0, text.find('\n')));
    const auto is_env = [](std::string_view word) { return word.ends_with("/env"); };
    for (auto word = std::ranges::find_if(words, is_env); word != words.end(); ++word)
        if (text.starts_with("#!") && !is_env(*word) && !word->starts_with('-'))
            return std::string(*word);
    return {};
}

bool is_bare_repository(const fs::path& folder) {
    std::error_code absent;
    return !has((folder / "").native(), "/.git/") && fs::exists(folder / "HEAD", absent) &&
           (fs::exists(folder / "objects", absent) || fs::exists(folder / "commondir", absent));
}

} // namespace

project_code_check::project_code_check(fs::path workspace, std::string_view search_path)
    : workspace_(std::move(workspace)) {
    for (const auto entry : std::views::split(search_path, ':')) {
        fs::path folder = fs::path(entry.begin(), entry.end());
        if (const auto resolved = support::resolve_path(folder); folder.is_absolute() && resolved)
            folder = is_shim_folder(folder) ? folder : *resolved;
        may_find_project_code_ |=
            folder.is_relative() || is_shim_folder(folder) || is_in_project(folder);
        search_path_.push_back(std::move(folder));
    }
}

finding project_code_check::rate(const part& command, const working_folders& folders) const {
    if (command.words.empty() || command.host != npos || command.rating.level >= risk::unknown)
        return {};
    const std::string& name = command.words[0].text;
    finding result;
    for (const fs::path& folder : folders.of(command)) {
        if (program_name(name) == "git")
            for (fs::path above = folder; is_in_project(above); above = above.parent_path())
                if (is_bare_repository(above))
                    return inconclusive(fmt::format(
                        "{} is a bare repository, whose config can name programs", above.native()));
        const fs::path program = may_find_project_code_ ? find_program(name, folder) : "";
        if (program.empty())
            continue;
        result.raise(rate_program(program, folder, folders.are_all_known()));
        if (const std::string interpreter = interpreter_of(program); !interpreter.empty())
            result.raise(
                rate_program(find_program(interpreter, folder), folder, folders.are_all_known()));
    }
    return result;
}

fs::path project_code_check::find_program(const std::string& name, const fs::path& folder) const {
    for (const fs::path& entry : search_path_) {
        const fs::path file = (folder / entry / name).lexically_normal();
        if (std::error_code absent;
            ::access(file.c_str(), X_OK) == 0 && fs::is_regular_file(file, absent))
            return file;
    }
    return {};
}

finding project_code_check::rate_program(const fs::path& program, const fs::path& folder,
                                         bool is_folder_known) const {
    if (!program.empty() && is_in_project(program))
        return inconclusive(fmt::format("it runs the project's own {}", program.native()));
    if (!is_shim_folder(program.parent_path()))
        return {};
    if (!is_folder_known)
        return inconclusive("the folder decides what a version manager runs; write the folder out");
    const fs::path home = support::home_folder();
    for (fs::path above = folder; above.has_relative_path() && !support::is_within(home, above);
         above = above.parent_path())
        if (const fs::path file = find_version_file(above); !file.empty())
            return inconclusive(fmt::format("{} can point {} at the project's own code",
                                            file.native(), program.filename().native()));
    return {};
}

bool project_code_check::is_in_project(const fs::path& path) const {
    return support::is_within(path, workspace_) && workspace_.has_relative_path() &&
           !support::is_within(support::home_folder(), workspace_);
}

} // namespace belay::shell_guard
