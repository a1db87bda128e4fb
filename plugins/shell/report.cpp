#include "report.hpp"

#include "support/text/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace belay::shell {
namespace {

using words = std::initializer_list<std::string_view>;

/// Whether one of the programs stands where a command begins. It only picks hints, so it is rough.
bool runs_any(std::string_view command, words programs) {
    constexpr std::string_view separators = ";|&(`\n";
    const words wrappers{"sudo", "time", "timeout", "env", "xargs", "do", "then", "if", "git"};
    bool at_start = true;
    while (!command.empty()) {
        const std::size_t end = std::min(command.find_first_of(" \t);|&(`\n"), command.size());
        std::string_view word = command.substr(0, end);
        const bool is_filler = word.empty() || word.find('=') != word.npos ||
                               std::string_view("-0123456789").find(word.front()) != word.npos;
        word.remove_prefix(word.rfind('/') + 1);
        if (at_start && std::ranges::find(programs, word) != programs.end())
            return true;
        at_start = at_start && (is_filler || std::ranges::find(wrappers, word) != wrappers.end());
        if (end < command.size() && separators.find(command[end]) != separators.npos)
            at_start = true;
        command.remove_prefix(std::min(end + 1, command.size()));
    }
    return false;
}

bool says_any(std::string_view output, words phrases) {
    return std::ranges::any_of(
        phrases, [&](std::string_view phrase) { return output.find(phrase) != output.npos; });
}

/// An exposed path with one of these parts means that the operator has seen to it.
bool exposes_any(const settings& config, words parts) {
    return std::ranges::any_of(config.expose,
                               [&](const std::string& path) { return says_any(path, parts); });
}

std::string ending_of(const finished_command& run) {
    const char* effect =
        run.admitted == risk::read ? "" : " Its effect is unknown: check before running it again.";
    switch (run.how) {
    case ending::exited:
        if (run.number == 1 && run.output.empty() &&
            runs_any(run.command, {"grep", "egrep", "fgrep", "zgrep", "rg", "pgrep"}))
            return "Exit code 1, which from a search means that nothing matched.";
        return fmt::format("Exit code {}.", run.number);
    case ending::signalled:
        return fmt::format("Killed by signal {}.{}", run.number, effect);
    case ending::timed_out:
        return fmt::format("The command timed out after {:g} s and was killed; timeout_s gives it "
                           "longer.{}",
                           run.timeout_s, effect);
    case ending::flooded:
        return fmt::format("The command was killed after {} MiB of output; narrow it, or pipe it "
                           "through head.{}",
                           max_output_bytes >> 20, effect);
    case ending::cut_off:
        break;
    }
    return fmt::format("The command was cut off.{}", effect);
}

std::vector<std::string_view> sandbox_hints(const finished_command& run, bool failed,
                                            const settings& config) {
    // A pipeline hides a failure's exit code, but not its complaint.
    const bool stumbled =
        failed || (run.output.size() < 4096 &&
                   says_any(run.output, {"refused", "not permitted", "denied", "Failed to connect",
                                         "Cannot connect", "not set"}));
    std::vector<std::string_view> hints;
    if (runs_any(run.command, {"ps", "top", "pgrep", "pidof", "pstree", "lsof", "fuser"}) &&
        !exposes_any(config, {"/proc"}))
        hints.emplace_back("The machine's other processes are hidden. The operator can add "
                           "\"/proc\" to `expose` in the shell plugin's config.");
    if (stumbled && runs_any(run.command, {"docker", "podman", "nerdctl", "crictl"}) &&
        !exposes_any(config, {".sock"}))
        hints.emplace_back("Unix sockets are closed. The operator can add the engine's, such as "
                           "\"/var/run/docker.sock\", to `expose` in the shell plugin's config.");
    else if (stumbled && runs_any(run.command, {"kubectl", "helm", "minikube", "oc"}) &&
             !exposes_any(config, {"kube"}))
        hints.emplace_back("The kubeconfig is hidden. The operator can add \"~/.kube\" (and "
                           "\"~/.minikube\") to `expose` in the shell plugin's config.");
    else if (failed &&
             says_any(run.output, {"not permitted", "to bus", "publickey", "credentials"}))
        hints.emplace_back(
            "Unix sockets and credential folders are closed. If the command needs "
            "one, the operator can add it to `expose` in the shell plugin's config.");
    if (!config.network &&
        ((stumbled && runs_any(run.command, {"curl", "wget", "ssh", "nc", "ping", "dig"})) ||
         says_any(run.output, {"Network is unreachable", "network is unreachable", "not resolve",
                               "name resolution", "Connection refused", "connection refused"})))
        hints.emplace_back("The network is off. The operator can set `network` to true in the "
                           "shell plugin's config.");
    if (says_any(run.output, {"Read-only file system", "read-only file system"}) ||
        (failed && says_any(run.output, {"Device or resource busy"})))
        hints.emplace_back(
            run.admitted == risk::read
                ? "This command was admitted as `read`, so it can write only in its own /tmp; "
                  "the workspace and the config's `writable` are for commands of another risk."
                : "Only the workspace can be written, less its protected files (git's config and "
                  "hooks, manifests, plugins). The operator can add other folders to `writable` in "
                  "the shell plugin's config.");
    return hints;
}

} // namespace

tool_result report(const finished_command& run, const settings& config) {
    const bool exited = run.how == ending::exited;
    const std::string output = support::valid_utf8(run.output);
    tool_result told{.content = output.empty() ? "(no output)" : output,
                     .is_error = !exited || run.number != 0,
                     .data = {{"stdout", output}, {"exit_code", nullptr}, {"interrupted", !exited}},
                     .unknown_effect = !exited};
    if (exited)
        told.data["exit_code"] = run.number;

    const auto add_line = [&](std::string_view label, std::string_view line) {
        told.content.append(told.content.ends_with('\n') ? "" : "\n").append(label).append(line);
    };
    if (told.is_error)
        add_line("", ending_of(run));
    constexpr int command_not_found = 127;
    if (config.sandboxed && run.number != command_not_found)
        for (const std::string_view hint : sandbox_hints(run, told.is_error, config))
            add_line("Sandbox: ", hint);
    return told;
}

} // namespace belay::shell
