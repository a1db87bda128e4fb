#include "support/secrets/private_files.hpp"

#include "support/text/text.hpp"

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
        "helm/repositories.yaml", "github-copilot", "google-chrome", "chromium"};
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

bool is_credential_file_name(std::string_view name) {
    static constexpr auto names = std::to_array<std::string_view>({
        ".dev.vars", ".pgpass", ".my.cnf", ".netrc", ".git-credentials", ".npmrc",
        ".pypirc", ".htpasswd", ".vault-token", ".vault_pass", "master.key",
        "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519",
        "terraform.tfstate", "terraform.tfstate.backup"});
    static constexpr auto template_marks = std::to_array<std::string_view>({
        "example", "sample", "template", ".tpl", ".dist", "defaults", ".schema", ".d.ts"});
    // clang-format on
    if (name.ends_with(".env") || name.starts_with(".env.") || name.starts_with(".env-") ||
        name.starts_with(".env_") || name.starts_with(".envrc"))
        return std::ranges::none_of(
            template_marks, [&](std::string_view mark) { return name.find(mark) != name.npos; });
    return std::ranges::find(names, name) != names.end();
}

/// Projects keep other files in folders such as `.aws` and `.docker`, so outside the home folder
/// only the files that hold the credentials count.
bool is_credential_dot_path(std::string_view path) {
    // clang-format off
    static constexpr auto in_shared_folders = std::to_array<std::string_view>({
        ".aws/credentials", ".kube/config", ".docker/config.json", ".talos/config",
        ".azure/accessTokens.json", ".azure/msal_token_cache.json", ".oci/oci_api_key.pem",
        ".config/gh/hosts.yml", ".config/git/credentials", ".config/containers/auth.json",
        ".config/rclone/rclone.conf", ".config/gcloud/credentials.db",
        ".config/gcloud/access_tokens.db", ".config/gcloud/application_default_credentials.json"});
    // clang-format on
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
           !exempt_.judge(path_for_rules(path, workspace_), false).value_or(false);
}

} // namespace belay::support
