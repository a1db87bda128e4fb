#include "sandbox/git_attributes.hpp"

#include "support/fs/git_checkout.hpp"
#include "support/fs/paths.hpp"
#include "support/fs/regular_file.hpp"
#include "support/secrets/private_files.hpp"
#include "support/text/text.hpp"

#include <algorithm>

namespace belay::sandbox {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_attributes_bytes = std::size_t{4} << 20;

/// A past version of an `.npmrc` may hold a credential. So git gets it with those masked, or else
/// treats it as binary.
constexpr std::string_view npm_diff_settings =
    R"( 'diff.belay-npm.binary=true' 'diff.belay-npm.textconv=command -p sed -E)"
    R"( -e "s/((_auth|password|token|secret|key|otp)\s*=).*/\1(hidden)/I" -e "s,://.*[^/]@,://,"')";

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

std::string npm_attributes(const folder_contents& found, const fs::path& root) {
    std::string attributes;
    for (const fs::path& file : found.npm_configs)
        if (const std::string path = file.lexically_relative(root);
            support::is_within(file, root) && path.find_first_of("*?[\\ \t\r\n") == path.npos)
            attributes += fmt::format("/{} diff=belay-npm\n", path);
    return attributes;
}

/// Only `info/attributes` outranks a repository's .gitattributes files.
void append_attributes(const support::git_checkout& checkout, const std::string& attributes,
                       mount_layout& mounts) {
    const auto folder = support::resolve_path(checkout.common_folder);
    const auto file = support::resolve_path(checkout.common_folder / "info/attributes");
    std::error_code absent;
    if (!folder || !file || !support::is_within(*file, *folder) || !mounts.is_shown(*file) ||
        !fs::exists(*folder / "HEAD", absent))
        return;
    if (!fs::exists(*file, absent))
        mounts.add_file(*file, attributes);
    else if (const auto text = support::read_regular_file(*file, max_attributes_bytes))
        mounts.replace(*file, *text + '\n' + attributes);
}

} // namespace

void hide_private_diffs(const folder_contents& found, const boundaries& limits,
                        const fs::path& own_folder, mount_layout& mounts, sandbox_plan& plan) {
    const std::string attributes = private_attributes(limits);
    for (const fs::path& repository : found.nearest_repositories())
        if (const auto checkout = support::find_git_checkout(repository))
            append_attributes(*checkout, attributes + npm_attributes(found, repository), mounts);

    // For any other repository. The system's git reads the file in /etc even if a command clears
    // the environment.
    const fs::path file = (mounts.is_shown("/etc") ? own_folder : "/etc") / "gitattributes";
    mounts.replace(file, attributes);
    const std::string settings = fmt::format("'core.attributesFile={}'{}", file.native(),
                                             found.npm_configs.empty() ? "" : npm_diff_settings);
    plan.options.insert(plan.options.end(), {"--setenv", "GIT_CONFIG_PARAMETERS", settings});
}

} // namespace belay::sandbox
