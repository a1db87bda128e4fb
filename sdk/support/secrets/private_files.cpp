#include "support/secrets/private_files.hpp"

#include "support/secrets/npm_config.hpp"
#include "support/text/text.hpp"
#include "support/text/wildcard.hpp"

#include <algorithm>
#include <array>

namespace belay::support {

// clang-format off
std::span<const char* const> home_credentials() {
    static constexpr std::array paths{
        ".ssh", ".gnupg", ".password-store", ".pki", ".netrc", ".git-credentials",
        ".aws", ".azure", ".oci", ".kube", ".minikube", ".talos", ".docker", ".boto", ".s3cfg",
        ".vault-token", ".terraformrc", ".terraform.d/credentials.tfrc.json",
        ".pulumi/credentials.json", ".databrickscfg", ".kaggle/kaggle.json",
        ".npmrc", ".pypirc", ".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials",
        ".m2/settings.xml", ".m2/settings-security.xml", ".composer/auth.json",
        ".gradle/gradle.properties", ".local/share/opencode/auth.json", ".zhistory",
        ".pgpass", ".my.cnf", ".mylogin.cnf",
        ".claude/.credentials.json", ".claude.json", ".codex/auth.json", ".gemini/oauth_creds.json",
        ".cache/huggingface/token", ".cache/huggingface/stored_tokens",
        ".ollama/id_ed25519", ".local/share/keyrings", ".mozilla",
        ".bash_history", ".zsh_history", ".local/share/fish/fish_history", ".python_history",
        ".node_repl_history", ".psql_history", ".mysql_history", ".rediscli_history"};
    return paths;
}

std::span<const char* const> config_credentials() {
    static constexpr std::array paths{
        "gcloud", "gh", "glab-cli", "hub", "git/credentials", "doctl", "hcloud", "op", "rclone",
        "sops", "containers/auth.json", "composer/auth.json", "helm/registry",
        "helm/repositories.yaml", "pypoetry/auth.toml", "github-copilot",
        "google-chrome", "chromium"};
    return paths;
}

std::span<const char* const> machine_credentials() {
    static constexpr std::array paths{
        "/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/krb5.keytab",
        "/etc/ssh/ssh_host_rsa_key", "/etc/ssh/ssh_host_ecdsa_key", "/etc/ssh/ssh_host_ed25519_key",
        "/etc/ssl/private", "/etc/letsencrypt/archive", "/etc/wireguard",
        "/etc/NetworkManager/system-connections",
        "/etc/kubernetes/pki", "/etc/kubernetes/admin.conf", "/etc/kubernetes/super-admin.conf",
        "/etc/rancher/k3s/k3s.yaml", "/var/lib/kubelet/pki",
        "/run/secrets", "/var/run/secrets", "/run/credentials"};
    return paths;
}

std::span<const char* const> credential_path_variables() {
    static constexpr std::array names{
        "KUBECONFIG", "AWS_SHARED_CREDENTIALS_FILE", "AWS_WEB_IDENTITY_TOKEN_FILE",
        "AZURE_CONFIG_DIR", "GOOGLE_APPLICATION_CREDENTIALS", "CLOUDSDK_CONFIG", "DOCKER_CONFIG",
        "GH_CONFIG_DIR", "GNUPGHOME", "PGPASSFILE", "NETRC"};
    return names;
}

namespace {

constexpr auto credential_names = std::to_array<std::string_view>({
    ".dev.vars", ".pgpass", ".my.cnf", ".netrc", ".git-credentials", ".npmrc",
    ".pypirc", ".htpasswd", ".vault-token", ".vault_pass", "master.key",
    "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "id_ecdsa_sk", "id_ed25519_sk",
    ".secrets", ".sentryclirc", "terraform.tfstate"});

/// What editors and people add to the name of a copy. Terraform also adds a time.
constexpr auto backup_endings = std::to_array<std::string_view>({
    "~", "#", ".bak", ".backup", ".old", ".orig", ".save", ".swp"});

constexpr auto env_file_patterns = std::to_array<std::string_view>({
    "*.env", ".env.*", ".env-*", ".env_*", ".envrc*"});

constexpr auto env_template_marks = std::to_array<std::string_view>({
    "example", "sample", "template", ".tpl", ".dist", "defaults", ".schema", ".d.ts"});

/// Projects keep other files in folders such as `.aws` and `.docker`, so outside the home folder
/// only the files that hold the credentials count.
constexpr auto in_shared_folders = std::to_array<std::string_view>({
    ".aws/credentials", ".kube/config", ".docker/config.json", ".talos/config",
    ".streamlit/secrets.toml",
    ".azure/accessTokens.json", ".azure/msal_token_cache.json", ".oci/oci_api_key.pem",
    ".config/gh/hosts.yml", ".config/git/credentials", ".config/containers/auth.json",
    ".config/rclone/rclone.conf", ".config/gcloud/credentials.db",
    ".config/gcloud/access_tokens.db", ".config/gcloud/application_default_credentials.json"});
// clang-format on

constexpr std::string_view state_backups = "terraform.tfstate.*backup";

std::string_view without_backup_marks(std::string_view name) {
    name.remove_prefix(name.starts_with('#') ? 1 : 0);
    for (const std::string_view ending : backup_endings)
        if (name.ends_with(ending))
            return name.substr(0, name.size() - ending.size());
    return name;
}

bool is_credential_file_name(std::string_view name) {
    if (fits(name, state_backups))
        return true;
    name = without_backup_marks(name);
    const auto has_part = [&](std::string_view part) { return name.find(part) != name.npos; };
    const auto is_named = [&](std::string_view pattern) { return fits(name, pattern); };
    if (has_part(".env") && std::ranges::any_of(env_file_patterns, is_named))
        return std::ranges::none_of(env_template_marks, has_part);
    return std::ranges::find(credential_names, name) != credential_names.end();
}

bool is_credential_dot_path(std::string_view path) {
    const auto is_path = [&](std::string_view listed) { return listed == path; };
    return std::ranges::any_of(in_shared_folders, is_path) ||
           std::ranges::any_of(home_credentials(), is_path);
}

} // namespace

bool is_credential_file(std::string_view path) {
    for (std::size_t start = 0;; ++start) {
        const std::string_view ending = path.substr(start);
        if (ending.starts_with('.') && is_credential_dot_path(ending))
            return true;
        start = path.find('/', start);
        if (start == std::string_view::npos)
            return is_credential_file_name(ending);
    }
}

std::string credential_file_rules() {
    std::string rules;
    const auto add_with_backups = [&](std::string_view pattern) {
        rules += fmt::format("{}\n", pattern);
        for (const std::string_view ending : backup_endings)
            rules += fmt::format("{}{}{}\n", ending == "#" ? "\\#" : "", pattern, ending);
    };
    std::ranges::for_each(env_file_patterns, add_with_backups);
    for (const std::string_view mark : env_template_marks)
        rules += fmt::format("!.env*{0}*\n!*{0}*.env\n", mark);
    std::ranges::for_each(credential_names, add_with_backups);
    rules += fmt::format("{}\n", state_backups);
    for (const std::string_view path : in_shared_folders)
        rules += fmt::format("**/{}\n", path);
    for (const std::string_view path : home_credentials())
        rules += fmt::format("**/{}\n", path);
    return rules;
}

private_files::private_files(const std::filesystem::path& workspace,
                             const std::vector<std::string>& hidden)
    : workspace_(workspace.native()) {
    std::string exempt;
    for (const std::string& text : hidden) {
        hidden_.emplace_back(text);
        for (const std::string_view line : split_lines(text))
            if (line.starts_with('!') && line.find_first_of("*?[") == std::string_view::npos)
                exempt.append(line.substr(1)).push_back('\n');
    }
    exempt_ = path_rules(exempt);
}

bool private_files::is_hidden(std::string_view path, bool is_folder) const {
    return std::ranges::any_of(hidden_, [&](const path_rules& rules) {
        return rules.covers(path_for_rules(path, workspace_), is_folder);
    });
}

bool private_files::is_credential(std::string_view path, bool is_folder) const {
    return !is_folder && is_credential_file(path) &&
           !exempt_.judge(path_for_rules(path, workspace_), false).value_or(false) &&
           (!path.ends_with("/.npmrc") || npm_config_without_credentials(path));
}

} // namespace belay::support
