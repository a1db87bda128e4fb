#include "sandbox_hints.hpp"

#include "command_words.hpp"

#include "support/fs/git_changes.hpp"
#include "support/fs/paths.hpp"
#include "support/secrets/private_files.hpp"
#include "support/text/ascii.hpp"
#include "support/text/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace belay::shell {
namespace {

namespace fs = std::filesystem;

constexpr int command_not_found = 127;
constexpr std::size_t max_words_checked = 200;

/// If a command succeeded, longer output is taken to be data and is not searched for errors.
constexpr std::size_t max_error_text_bytes = 4096;

bool contains_any(std::string_view text, word_list phrases) {
    return std::ranges::any_of(
        phrases, [&](std::string_view phrase) { return text.find(phrase) != text.npos; });
}

class hint_finder {
public:
    hint_finder(const command_state& run, bool failed, const settings& config)
        : command_(run.command), config_(config), failed_(failed),
          // A pipeline hides a failure's exit code, but not its message.
          error_text_(failed || run.output.size() < max_error_text_bytes
                          ? support::lower_case(run.output)
                          : "") {}

    std::string process_hint() const {
        if (!runs({"ps", "top", "pgrep", "pkill", "pidof", "pstree", "lsof", "fuser"}) ||
            exposes({"/proc"}))
            return {};
        return "The machine's other processes are hidden. The operator can add \"/proc\" to "
               "`expose` in the shell plugin's config.";
    }

    std::string credential_hint() const {
        if (seems_to_have_failed() && runs({"docker", "podman", "nerdctl", "crictl"}) &&
            !exposes({".sock"}))
            return "The machine's Unix sockets are closed. The operator can add the engine's, such "
                   "as \"/var/run/docker.sock\", to `expose` in the shell plugin's config.";
        if (seems_to_have_failed() && runs({"kubectl", "helm", "minikube", "oc"}) &&
            !exposes({"kube"}))
            return "The kubeconfig is hidden. The operator can add \"~/.kube\" (and "
                   "\"~/.minikube\") to `expose` in the shell plugin's config.";
        if (error_has({"permission denied", "unsupported file type", "can only add regular"}))
            for (const std::string_view word : words_of(error_text_))
                if (const std::string_view name = shortest_credential_path(word); !name.empty())
                    return fmt::format("{} may hold credentials, so it is hidden. The operator can "
                                       "add \"!{}\" to `deny` in workspace_guard's config.",
                                       name, name);
        if (failed_ && (error_has({"not permitted", "to bus", "publickey", "auth login",
                                   "could not read username", "gpg failed", "unbound variable"}) ||
                        misses_credentials()))
            return "Credential folders, the machine's Unix sockets and most environment variables "
                   "are withheld. If the command needs one, the operator can add it to `expose` "
                   "or `inherit` in the shell plugin's config.";
        return {};
    }

    std::string network_hint() const {
        const bool was_refused =
            (seems_to_have_failed() && runs({"curl", "wget", "ssh", "nc", "ping", "dig"})) ||
            (failed_ &&
             error_has({"network is unreachable", "not resolve", "name resolution",
                        "connection refused", "eai_again", "econnrefused", "dial tcp"})) ||
            error_has({"connect: network is unreachable", "connect: connection refused"});
        if (command_.network || !was_refused)
            return {};
        return fmt::format("The network is off{}. The operator can set `network` to true in the "
                           "shell plugin's config.",
                           config_.network ? "" : " for a command that nobody approved");
    }

    std::string write_hint() const {
        if (command_.risk != risk::read &&
            error_has({"could not write config file", "could not lock config file"}))
            return "Git's config is protected, so that setting was not saved. Name the remote and "
                   "the branch in each command, or ask the user to change the config.";
        // `git switch` goes on after such an error, and exits with 0.
        if (command_.risk != risk::read && error_has({"read-only file system"}) && runs({"git"}) &&
            error_has({"unable to unlink", "unable to create file"}))
            return "Git could not update the files above, which are protected or outside the "
                   "workspace, so the checkout is only partly updated. Do not commit: that could "
                   "undo other work in those files. Ask the user to finish this step.";
        if (!error_has({"read-only file system", "erofs"}) &&
            !(failed_ && error_has({"device or resource busy"})))
            return {};
        if (command_.risk == risk::read)
            return "This command was admitted as `read`, so it can write only in its own /tmp; "
                   "the workspace and the config's `writable` are for commands of another risk.";
        return "Only the workspace can be written, except its protected files (git's config and "
               "hooks, credentials, manifests, plugins). The operator can add other folders to "
               "`writable` in the shell plugin's config.";
    }

    std::string tmp_hint() const {
        const std::string workspace = support::lower_case(config_.workspace);
        const auto is_gone = [&](std::string_view line) {
            return contains_any(line, {" /tmp/", "'/tmp/", "\"/tmp/"}) &&
                   contains_any(line, {"no such file"}) && !contains_any(line, {workspace});
        };
        if (!error_has({"no such file"}) ||
            std::ranges::none_of(support::split_lines(error_text_), is_gone))
            return {};
        return "Each command has its own empty /tmp. Keep a file that a later command needs in "
               "the workspace.";
    }

    /// Also after a success: a search of a hidden folder finds nothing, and does not complain.
    std::string read_hint() const {
        if (command_.risk != risk::read)
            return {};
        std::vector<std::string_view> words = words_of(command_.text);
        words.resize(std::min(words.size(), max_words_checked));
        const auto hidden =
            std::ranges::find_if(words, [&](std::string_view word) { return is_outside(word); });
        if (hidden == words.end())
            return {};
        return fmt::format("A `read` command sees only the workspace and the system's programs, so "
                           "{} may be hidden. The operator can add it to `expose` in the shell "
                           "plugin's config.",
                           support::printable_line(*hidden));
    }

    /// Git is told that the tracked files that it cannot see are unchanged.
    std::string hidden_change_hint() const {
        if (command_.risk != risk::read || !runs({"git"}) ||
            !contains_any(command_.text, {" status", " diff"}))
            return {};
        const auto checkout = support::find_git_checkout(config_.workspace);
        if (!checkout)
            return {};
        const support::private_files private_files(config_.workspace, {});
        const std::string root = checkout->root / "";
        const std::string workspace = fs::path(config_.workspace) / "";
        const std::string changed =
            support::find_changed_file(*checkout, [&](std::string_view path) {
                const std::string file = root + std::string(path);
                return !file.starts_with(workspace) || private_files.is_credential(file, false);
            });
        if (changed.empty())
            return {};
        return fmt::format(
            "Git may leave out changes to files that are private or outside the "
            "workspace. At least {} has changed, and `git commit -a` would include "
            "it; name the files to commit.",
            support::printable_line(
                (checkout->root / changed).lexically_relative(config_.workspace).native()));
    }

private:
    /// The file's name if that marks it as a credential file, or else the path if that does.
    static std::string_view shortest_credential_path(std::string_view word) {
        const std::size_t name = word.rfind('/') + 1;
        word = word.substr(0, word.find_first_of(":,", name));
        if (support::is_credential_file(word.substr(name)))
            return word.substr(name);
        return support::is_credential_file(word) ? word : std::string_view();
    }

    bool runs(word_list programs) const { return runs_any(command_.text, programs); }
    bool error_has(word_list phrases) const { return contains_any(error_text_, phrases); }

    /// The word alone means nothing: it is also in the names of files and tests.
    bool misses_credentials() const {
        return std::ranges::any_of(support::split_lines(error_text_), [](std::string_view line) {
            return contains_any(line, {"credentials"}) &&
                   contains_any(line, {"no ", "not ", "unable ", "missing ", "failed to ",
                                       "error getting ", "nocredentials"});
        });
    }

    bool seems_to_have_failed() const {
        return failed_ || error_has({"refused", "not permitted", "denied", "failed to connect",
                                     "cannot connect", "not set"});
    }

    /// Whether the operator has already exposed a path that contains one of these parts.
    bool exposes(word_list parts) const {
        return std::ranges::any_of(
            config_.expose, [&](const std::string& path) { return contains_any(path, parts); });
    }

    /// Whether the word is the path of something that exists outside the workspace.
    bool is_outside(std::string_view word) const {
        std::string text(word.substr(0, word.find_first_of("*?[")));
        if (text.starts_with("$HOME"))
            text.replace(0, std::string_view("$HOME").size(), "~");
        if (!text.starts_with('/') && !text.starts_with('~') && !text.starts_with(".."))
            return false;
        const fs::path path = support::absolute_path(text, config_.workspace).lexically_normal();
        const auto holds_it = [&](const fs::path& folder) {
            return support::is_within(path, folder);
        };
        std::error_code absent;
        return path.has_relative_path() && !holds_it(config_.workspace) &&
               std::ranges::none_of(config_.expose, holds_it) &&
               std::ranges::none_of(word_list{"/usr", "/bin", "/dev", "/proc", "/sys"}, holds_it) &&
               path != "/tmp" && fs::exists(path, absent);
    }

    const admitted_command& command_;
    const settings& config_;
    const bool failed_;
    const std::string error_text_; // In lower case.
};

} // namespace

std::vector<std::string> sandbox_hints(const command_state& run, bool failed,
                                       const settings& config) {
    const hint_finder finder(run, failed, config);
    std::vector<std::string> hints{finder.tmp_hint()};
    if (run.number != command_not_found)
        hints.insert(hints.end(),
                     {finder.process_hint(), finder.credential_hint(), finder.network_hint(),
                      finder.write_hint(), finder.read_hint(), finder.hidden_change_hint()});
    std::erase(hints, "");
    return hints;
}

} // namespace belay::shell
