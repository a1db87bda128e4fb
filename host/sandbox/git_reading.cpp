#include "sandbox/git_reading.hpp"

#include "sandbox/git_config.hpp"
#include "sandbox/git_controls.hpp"
#include "support/fs/git_changes.hpp"
#include "support/fs/git_checkout.hpp"
#include "support/fs/paths.hpp"
#include "support/fs/regular_file.hpp"
#include "support/secrets/credentials.hpp"

namespace belay::sandbox {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_git_config_bytes = std::size_t{16} << 20;

void make_config_safe(const fs::path& config, bool has_network, mount_layout& mounts) {
    std::error_code absent;
    const fs::path file = fs::canonical(config, absent);
    if (absent || !fs::is_regular_file(file, absent) || !mounts.is_shown(file))
        return;
    const auto text = support::read_regular_file(file, max_git_config_bytes);
    std::string safe = text ? disable_git_programs(*text) : "";
    if (!has_network) // A remote's URL or header can hold a token, which only a fetch needs.
        safe = support::mask_credentials(safe);
    if (!text || safe != *text)
        mounts.replace(file, std::move(safe));
}

/// Otherwise git would report the tracked files that it cannot see as changed or deleted.
void ignore_hidden_files_in(const fs::path& repository, mount_layout& mounts) {
    const auto checkout = support::find_git_checkout(repository);
    std::error_code absent;
    const fs::path file = checkout ? fs::canonical(checkout->own_folder / "index", absent) : "";
    if (file.empty() || !mounts.is_shown(file))
        return;
    std::string tracked = checkout->root / "";
    const std::size_t root_bytes = tracked.size();
    std::string index = support::index_assuming_unchanged(*checkout, [&](std::string_view path) {
        return !mounts.is_text_shown(tracked.erase(root_bytes).append(path));
    });
    if (!index.empty())
        mounts.replace(file, std::move(index));
}

} // namespace

void replace_git_files(const folder_contents& found, const fs::path& workspace, bool has_network,
                       mount_layout& mounts) {
    const bool hides_files = !found.credentials.empty() || !found.hidden.empty();
    for (const fs::path& repository : found.repositories) {
        for (const fs::path& config : git_configs(repository))
            make_config_safe(config, has_network, mounts);
        if (hides_files || !support::is_within(repository, workspace))
            ignore_hidden_files_in(repository, mounts);
    }
    // The user's own config can hold tokens, but git needs `safe.directory` and the like.
    const fs::path home = support::home_folder();
    for (const char* name : {".gitconfig", ".config/git/config"}) {
        const auto folder = support::resolve_path((home / name).parent_path());
        const auto text = support::read_regular_file(home / name, max_git_config_bytes);
        if (home.is_absolute() && folder && text && !mounts.is_shown(*folder))
            mounts.replace(home / name, plain_git_settings(*text).text);
    }
}

} // namespace belay::sandbox
