#include "sandbox/system_paths.hpp"

#include "support/fs/paths.hpp"
#include "support/fs/variable.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

namespace belay::sandbox {
namespace {

namespace fs = std::filesystem;

// clang-format off
constexpr std::array program_folders{
    "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/sys", "/nix/store", "/gnu/store", "/snap",
    "/var/lib/dpkg", "/var/lib/rpm"};

/// The rest of /etc is the configuration of the machine's services, often with their passwords.
constexpr std::array etc_names{
    "alternatives", "ld.so.cache", "passwd", "group", "nsswitch.conf", "localtime", "timezone",
    "os-release", "debian_version", "terminfo", "manpath.config", "groff", "gitconfig",
    "hosts", "resolv.conf", "services", "protocols",
    "ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "pki/tls/certs",
    "pki/ca-trust", "crypto-policies"};

/// Debian keeps a part of these languages in /etc, under names with a version.
constexpr std::array etc_prefixes{"java", "python", "perl"};

/// What an installation or a version manager keeps beside its `bin` or `shims`.
constexpr std::array toolchain_parts{
    "bin", "lib", "lib64", "libexec", "include", "share", "pyvenv.cfg",
    "versions", "version", "installs", "plugins", "Cellar", "opt"};

constexpr std::array home_paths{
    ".rustup", ".volta/tools", ".tool-versions",
    ".config/git/ignore", ".gitignore", ".gitignore_global"};

constexpr std::array path_variables{
    "RUSTUP_HOME", "SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE",
    "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO", "AWS_CA_BUNDLE"};
// clang-format on

fs::path resolved_or_empty(const fs::path& path) {
    std::error_code absent;
    return path.is_absolute() ? fs::canonical(path, absent) : fs::path();
}

class toolchain_finder {
public:
    toolchain_finder(const fs::path& workspace, std::vector<fs::path>& found)
        : workspace_(workspace), found_(found) {}

    void add_search_folder(const fs::path& given) {
        const fs::path folder = resolved_or_empty(given);
        if (folder.empty() || holds_users_files(folder))
            return;
        found_.push_back(given);
        add_installation(folder);
        // pipx, npm and Homebrew install elsewhere, and link their programs into a `bin`.
        if (folder.filename() == "bin" && folder != "/usr/bin")
            add_link_targets(folder);
    }

private:
    bool holds_users_files(const fs::path& folder) const {
        return support::is_within(workspace_, folder) ||
               (!home_.empty() && support::is_within(home_, folder));
    }

    void add_installation(const fs::path& folder) {
        const fs::path root = folder.parent_path();
        if ((folder.filename() != "bin" && folder.filename() != "shims") ||
            holds_users_files(root) || support::is_within(root, "/usr") ||
            !seen_.insert(root).second)
            return;
        std::error_code absent;
        if (fs::exists(root / "pkg/tool", absent) || fs::exists(root / "bin/java", absent))
            return found_.push_back(root); // Go and Java use all of their folder.
        for (const std::string_view part : toolchain_parts)
            if (part != "share" || root.filename() != ".local") // That one holds the user's data.
                found_.push_back(root / part);
    }

    void add_link_targets(const fs::path& folder) {
        std::error_code error;
        for (fs::directory_iterator entry(folder, error), end; entry != end;
             entry.increment(error)) {
            std::error_code gone;
            const fs::path target = entry->is_symlink(gone) ? resolved_or_empty(*entry) : "";
            if (!fs::is_regular_file(target, gone) || support::is_within(folder, workspace_))
                continue;
            found_.push_back(*entry);
            add_installation(target.parent_path());
        }
    }

    const fs::path& workspace_;
    const fs::path home_ = resolved_or_empty(support::home_folder());
    std::vector<fs::path>& found_;
    std::set<fs::path> seen_;
};

} // namespace

std::vector<fs::path> system_paths(std::string_view search_path, const fs::path& workspace) {
    std::vector<fs::path> paths(program_folders.begin(), program_folders.end());
    for (const char* name : etc_names)
        paths.push_back(fs::path("/etc") / name);
    std::error_code error;
    for (fs::directory_iterator entry("/etc", error), end; entry != end; entry.increment(error))
        if (std::ranges::any_of(etc_prefixes, [&](const char* prefix) {
                return entry->path().filename().native().starts_with(prefix);
            }))
            paths.push_back(*entry);
    for (const char* name : home_paths)
        paths.push_back(support::home_folder() / name);
    for (const char* name : path_variables)
        paths.emplace_back(support::variable(name));

    // A repository could point the folders that it puts on PATH anywhere.
    toolchain_finder toolchains(workspace, paths);
    for (const auto part : std::views::split(search_path, ':'))
        if (const fs::path folder = fs::path(part.begin(), part.end()).lexically_normal();
            !support::is_within(folder, workspace))
            toolchains.add_search_folder(folder);
    std::erase_if(paths, [](const fs::path& path) { return !path.is_absolute(); });
    return paths;
}

} // namespace belay::sandbox
