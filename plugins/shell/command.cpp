#include "command.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

namespace belay::shell {
namespace {

/// An empty pipe will not do for input: rg and others would search it in place of the folder.
constexpr const char* run_without_input = R"(exec "$BASH" -c -- "$1" bash </dev/null)";

/// Looking at someone's repository should not run what its config names.
constexpr std::array<std::pair<const char*, const char*>, 5> passive_git{{
    {"core.fsmonitor", "false"},
    {"core.hooksPath", "/dev/null"},
    {"log.showSignature", "false"},
    {"protocol.ext.allow", "never"},
    {"safe.bareRepository", "explicit"},
}};

void make_git_passive(std::map<std::string, std::string>& env, int count) {
    for (const auto& [key, value] : passive_git) {
        env[fmt::format("GIT_CONFIG_KEY_{}", count)] = key;
        env[fmt::format("GIT_CONFIG_VALUE_{}", count)] = value;
        ++count;
    }
    env["GIT_CONFIG_COUNT"] = std::to_string(count);
    env["GIT_OPTIONAL_LOCKS"] = "0";
}

std::vector<std::string> writable_under(risk admitted, const settings& config) {
    if (admitted == risk::read)
        return {};
    std::vector<std::string> folders = config.writable;
    folders.insert(folders.begin(), config.workspace);
    return folders;
}

} // namespace

process_options process_for(std::string_view command, risk admitted, const settings& config) {
    process_options process{
        .command = {"bash", "-c", run_without_input, "bash", std::string(command)},
        .directory = config.workspace,
        .env = config.env,
        .merge_stderr = true};
    process.env.insert({{"PWD", config.workspace},
                        {"PAGER", "cat"},
                        {"GIT_PAGER", "cat"},
                        {"GIT_EDITOR", "true"},
                        {"GIT_TERMINAL_PROMPT", "0"}});
    if (admitted == risk::read)
        make_git_passive(process.env, config.git_overrides);
    if (config.sandboxed)
        process.sandbox = {writable_under(admitted, config), config.expose, config.network};
    return process;
}

std::string preview_of(std::string_view command, risk admitted, const settings& config) {
    if (!config.sandboxed)
        return fmt::format("NOT sandboxed: it has all your rights. In {}:\n$ {}", config.workspace,
                           command);
    const auto writable = writable_under(admitted, config);
    return fmt::format("Sandboxed, network {}, {}{}:\n$ {}", config.network ? "on" : "off",
                       writable.empty() ? "read-only" : "may write in ", fmt::join(writable, ", "),
                       command);
}

} // namespace belay::shell
