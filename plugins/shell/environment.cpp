#include "environment.hpp"

#include "support/fs/cache_folder.hpp"
#include "support/fs/glob.hpp"
#include "support/fs/paths.hpp"
#include "support/fs/variable.hpp"
#include "support/fs/write_file.hpp"
#include "support/secrets/credentials.hpp"
#include "support/secrets/private_files.hpp"
#include "support/secrets/sha256.hpp"

#include <fmt/core.h>

#include <unistd.h>

#include <algorithm>
#include <array>
#include <ranges>

namespace belay::shell {
namespace {

namespace fs = std::filesystem;

// clang-format off
constexpr std::array allowed_variables{
    "PATH", "HOME", "USER", "LOGNAME", "SHELL", "TERM", "TZ", "LANG", "LANGUAGE", "LC_*", "NO_COLOR",
    "CI", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_DATA_DIRS", "XDG_RUNTIME_DIR", "MANPATH",
    // Proxies and certificate authorities
    "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "all_proxy",
    "no_proxy", "SSL_CERT_FILE", "SSL_CERT_DIR", "*_CA_BUNDLE", "NODE_EXTRA_CA_CERTS",
    "GIT_SSL_CAINFO", "PIP_CERT", "CARGO_HTTP_CAINFO",
    // Toolchains
    "CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "MAKEFLAGS", "CPATH", "LIBRARY_PATH",
    "LD_LIBRARY_PATH", "PKG_CONFIG_PATH", "CMAKE_PREFIX_PATH", "CMAKE_GENERATOR", "NIX_CFLAGS_*",
    "NIX_LDFLAGS*", "NIX_CC*", "NIX_BINTOOLS*", "NIX_SSL_CERT_FILE",
    "GOROOT", "GOFLAGS", "GOPROXY", "GOPRIVATE", "GONOPROXY", "GOSUMDB", "GONOSUMDB", "GOTOOLCHAIN",
    "GOOS", "GOARCH", "CGO_*", "RUSTUP_*", "RUSTFLAGS", "RUST_BACKTRACE",
    "NODE_ENV", "NODE_PATH", "NODE_OPTIONS", "NVM_DIR", "VOLTA_HOME", "PNPM_HOME",
    "npm_config_registry", "NPM_CONFIG_REGISTRY", "COREPACK_NPM_REGISTRY",
    "VIRTUAL_ENV", "PYTHONPATH", "PYENV_ROOT", "PYENV_VERSION", "CONDA_PREFIX", "CONDA_DEFAULT_ENV",
    "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "UV_INDEX_URL", "UV_DEFAULT_INDEX",
    "JAVA_HOME", "ANDROID_HOME", "DOTNET_ROOT", "GEM_HOME", "GEM_PATH", "RBENV_ROOT", "ASDF_*",
    "GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL",
    // Which account or server a client uses. Its credentials stay hidden until they are exposed.
    "AWS_PROFILE", "AWS_REGION", "AWS_DEFAULT_REGION", "CLOUDSDK_CORE_PROJECT", "HELM_NAMESPACE",
    "DOCKER_HOST", "DOCKER_CONTEXT", "GH_HOST", "PGHOST", "PGPORT", "PGUSER", "PGDATABASE",
    "SSH_AUTH_SOCK"};

constexpr std::array<std::pair<const char*, const char*>, 5> passive_git{{
    {"core.fsmonitor", "false"},
    {"core.hooksPath", "/dev/null"},
    {"log.showSignature", "false"},
    {"protocol.ext.allow", "never"},
    {"safe.bareRepository", "explicit"}}};

/// XDG_CACHE_HOME also serves uv, Yarn, ccache, pre-commit and most others.
constexpr std::array<std::pair<const char*, const char*>, 8> cache_subfolders{{
    {"XDG_CACHE_HOME", "xdg"}, {"GOCACHE", "go-build"}, {"GOPATH", "go"},
    {"GOMODCACHE", "go/pkg/mod"}, {"CARGO_HOME", "cargo"}, {"npm_config_cache", "npm"},
    {"PIP_CACHE_DIR", "pip"}, {"GRADLE_USER_HOME", "gradle"}}};
// clang-format on

template <class Globs>
bool matches_any(const Globs& globs, std::string_view name) {
    return std::ranges::any_of(
        globs, [&](std::string_view glob) { return support::glob_matches(glob, name); });
}

/// Whether the value has a password in it, as a proxy's or a registry's URL may.
bool holds_password(std::string_view value) {
    const std::size_t host = value.find("://");
    return (host != std::string_view::npos && value.find('@', host) != std::string_view::npos) ||
           !support::find_credentials(value).empty();
}

} // namespace

variables inherited_variables(const std::vector<std::string>& globs) {
    variables kept;
    for (char** entry = environ; *entry; ++entry) {
        const std::string_view text = *entry;
        const std::string_view name = text.substr(0, text.find('='));
        if (name.empty() || name.size() == text.size())
            continue;
        const std::string_view value = text.substr(name.size() + 1);
        const bool is_listed = matches_any(allowed_variables, name) ||
                               matches_any(support::credential_path_variables(), name);
        if (matches_any(globs, name) || (is_listed && (name == "PATH" || !holds_password(value))))
            kept.emplace(name, value);
    }
    return kept;
}

void drop_project_search_paths(variables& env, const fs::path& workspace) {
    const bool is_project = !support::is_within(support::home_folder(), workspace);
    for (const std::string name : {"PATH", "LD_LIBRARY_PATH", "PYTHONPATH", "NODE_PATH"}) {
        const auto variable = env.find(name);
        if (variable == env.end())
            continue;
        std::string kept;
        for (const auto entry : std::views::split(variable->second, ':')) {
            const fs::path folder = fs::path(entry.begin(), entry.end());
            if (folder.is_absolute() && (name == "PATH" || !is_project ||
                                         !support::is_within(folder.lexically_normal(), workspace)))
                kept.append(kept.empty() ? "" : ":").append(folder);
        }
        if (kept.empty()) // An empty PATH means the working folder.
            env.erase(variable);
        else
            variable->second = std::move(kept);
    }
}

void make_git_passive(variables& env) {
    long count = std::strtol(env["GIT_CONFIG_COUNT"].c_str(), nullptr, 10); // The operator's.
    for (const auto& [key, value] : passive_git) {
        env[fmt::format("GIT_CONFIG_KEY_{}", count)] = key;
        env[fmt::format("GIT_CONFIG_VALUE_{}", count)] = value;
        ++count;
    }
    env["GIT_CONFIG_COUNT"] = std::to_string(count);
    env["GIT_OPTIONAL_LOCKS"] = "0";
}

fs::path cache_folder_of(const fs::path& workspace) {
    const fs::path caches = support::workspace_caches();
    return caches.empty() ? caches : caches / support::sha256_hex(workspace.native()).substr(0, 16);
}

// Commands can put links in the folder, so once it exists nothing in it is written from here.
bool make_cache_folder(const fs::path& folder) {
    // If the workspace holds the folder, a link in its place could make any other one writable.
    if (const auto resolved = support::resolve_path(folder); !resolved || *resolved != folder)
        return false;
    std::error_code error;
    if (!fs::create_directories(folder, error))
        return fs::is_directory(folder, error);
    fs::permissions(folder, fs::perms::owner_all, error);
    // Backups skip a folder with this tag.
    const auto tagged = support::write_file(
        folder / "CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n", O_EXCL, 0600);
    // Cargo keeps its settings, such as a registry's mirror, in the same folder as its cache.
    const fs::path cargo = support::absolute_path(support::variable("CARGO_HOME", "~/.cargo"), "/");
    fs::create_directory(folder / "cargo", error);
    fs::create_symlink(cargo / "config.toml", folder / "cargo/config.toml", error);
    return tagged.has_value();
}

variables cache_variables(const fs::path& folder) {
    variables env;
    for (const auto& [name, subfolder] : cache_subfolders)
        env[name] = folder / subfolder;
    return env;
}

} // namespace belay::shell
