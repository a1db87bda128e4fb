#include "sandbox/git_reading.hpp"

#include "sandbox/git_config.hpp"
#include "sandbox/git_controls.hpp"
#include "support/fs/git_changes.hpp"
#include "support/fs/git_checkout.hpp"
#include "support/fs/paths.hpp"
#include "support/fs/regular_file.hpp"
#include "support/secrets/credentials.hpp"
#include "support/secrets/private_files.hpp"
#include "support/text/text.hpp"

#include <algorithm>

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

/// The lines of a .gitattributes file for one line of a .gitignore file. `folder` leads from the
/// checkout's root to where the line applies, and is empty or ends in a slash.
std::string attributes_for(std::string_view rule, std::string_view folder, bool with_contents) {
    const bool is_exception = rule.starts_with('!');
    rule.remove_prefix(is_exception ? 1 : 0);
    rule.remove_suffix(rule.ends_with('/') ? 1 : 0);
    const bool is_anchored = rule.find('/') != std::string_view::npos;
    rule.remove_prefix(rule.starts_with('/') ? 1 : 0);
    if (rule.empty() || rule.starts_with('#'))
        return {};
    std::string pattern = fmt::format("/{}{}{}", folder, is_anchored ? "" : "**/", rule);
    std::ranges::replace(pattern, ' ', '?');
    const char* attributes = is_exception ? "!diff !export-ignore" : "-diff export-ignore";
    // Git matches a bare name much faster than a path.
    const bool is_name = !is_anchored && folder.empty();
    std::string lines = fmt::format(
        "{} {}\n", is_name ? pattern.substr(pattern.rfind('/') + 1) : pattern, attributes);
    if (with_contents && !is_exception)
        lines += fmt::format("{}/** {}\n", pattern, attributes);
    return lines;
}

std::string private_attributes(const boundaries& limits) {
    std::string attributes;
    const std::string credentials = support::credential_file_rules();
    for (const std::string_view rule : support::split_lines(credentials))
        attributes += attributes_for(rule, "", false);

    std::string folder;
    if (const auto checkout = support::find_git_checkout(limits.workspace);
        checkout && checkout->root != limits.workspace)
        folder = limits.workspace.lexically_relative(checkout->root) / "";
    // An exception with a wildcard is left out, since it must not open a credential file.
    for (const std::string& text : limits.hidden)
        for (const std::string_view rule : support::split_lines(text))
            if (!rule.starts_with('!') || rule.find_first_of("*?[") == std::string_view::npos)
                // An archive that is made in the workspace has paths from there.
                attributes += attributes_for(rule, folder, true) + attributes_for(rule, "", true);
    return attributes;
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

void hide_private_diffs(const boundaries& limits, const fs::path& own_folder, mount_layout& mounts,
                        sandbox_plan& plan) {
    // The system's git reads the file in /etc even if a command clears the environment.
    const fs::path file = (mounts.is_shown("/etc") ? own_folder : "/etc") / "gitattributes";
    mounts.replace(file, private_attributes(limits));
    plan.options.insert(plan.options.end(),
                        {"--setenv", "GIT_CONFIG_PARAMETERS",
                         fmt::format("'core.attributesFile={}'", file.native())});
}

} // namespace belay::sandbox
