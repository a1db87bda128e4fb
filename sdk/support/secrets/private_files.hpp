// The one list of credential files, for the file tools, the gate, the shell guard and the sandbox.
#pragma once

#include "support/fs/glob.hpp"

#include <filesystem>
#include <span>

namespace belay::support {

std::span<const char* const> home_credentials();    ///< Relative to the home folder.
std::span<const char* const> config_credentials();  ///< Relative to ~/.config.
std::span<const char* const> machine_credentials(); ///< Absolute.

/// Variables that move credentials elsewhere. Each holds paths separated by colons.
std::span<const char* const> credential_path_variables();

/// Whether a file whose path ends like this holds credentials wherever it is, as `.env` and
/// `.aws/credentials` do.
bool is_credential_file(std::string_view path);

/// The same names, as the text of a .gitignore file.
std::string credential_file_rules();

/// The files that are private because of their names, or because a plugin hides them.
class private_files {
public:
    /// Each of `hidden` is the text of a .gitignore file in the workspace. Paths are absolute.
    private_files(const std::filesystem::path& workspace, const std::vector<std::string>& hidden);

    /// The files that `hidden` covers.
    bool is_hidden(std::string_view path, bool is_folder) const;

    /// The files with a credential's name, except those that a `!` line names with no wildcard.
    /// A folder never counts: `.env` is also a common name for a Python virtualenv. An
    /// `.npmrc` counts only if it holds a credential.
    bool is_credential(std::string_view path, bool is_folder) const;

    bool covers(std::string_view path, bool is_folder) const {
        return is_credential(path, is_folder) || is_hidden(path, is_folder);
    }

private:
    std::string workspace_;
    std::vector<path_rules> hidden_;
    path_rules exempt_;
};

} // namespace belay::support
