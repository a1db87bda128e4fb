#include "command.hpp"

#include "environment.hpp"

#include "support/fs/git_checkout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace belay::shell {
namespace {

/// Input is /dev/null, because rg and others would search an empty pipe instead of the folder.
constexpr const char* run_without_input = R"(exec "$BASH" -c -- "$1" bash </dev/null)";

std::vector<std::string> writable_under(risk admitted, const settings& config) {
    if (admitted == risk::read)
        return {};
    std::vector<std::string> folders{config.workspace};
    if (const auto git_folder = support::outside_git_folder(config.workspace))
        folders.push_back(*git_folder);
    folders.insert(folders.end(), config.writable.begin(), config.writable.end());
    return folders;
}

} // namespace

process_options process_for(const admitted_command& command, const settings& config) {
    process_options process{.command = {"bash", "-c", run_without_input, "bash", command.text},
                            .directory = config.workspace,
                            .env = config.env,
                            .merge_stderr = true,
                            .clean_env = true};
    const bool is_read = command.risk == risk::read;
    // `insert` keeps what is there, so the first to name a variable wins.
    process.env.insert({{"PWD", config.workspace},
                        {"PAGER", "cat"},
                        {"GIT_PAGER", "cat"},
                        {"GIT_EDITOR", "true"},
                        {"GIT_TERMINAL_PROMPT", "0"}});
    if (is_read)
        make_git_passive(process.env);
    if (config.sandboxed) {
        process.sandbox = {writable_under(command.risk, config), config.expose, command.network,
                           is_read};
        const bool keeps_cache =
            !is_read && !config.cache.empty() && make_cache_folder(config.cache);
        if (keeps_cache)
            process.sandbox->writable.push_back(config.cache);
        process.env.merge(cache_variables(keeps_cache ? config.cache : "/tmp/cache"));
    }
    variables inherited = config.inherited;
    if (is_read)
        drop_project_search_paths(inherited, config.workspace);
    process.env.merge(inherited);
    return process;
}

std::string preview_of(const admitted_command& command, bool in_background,
                       const settings& config) {
    const char* duration = in_background ? ", in the background until the session ends" : "";
    if (!config.sandboxed)
        return fmt::format("NOT sandboxed: it has all your rights. In {}{}:\n$ {}",
                           config.workspace, duration, command.text);
    const auto writable = writable_under(command.risk, config);
    return fmt::format("Sandboxed, network {}, {}{}{}:\n$ {}", command.network ? "on" : "off",
                       writable.empty() ? "read-only" : "may write in ", fmt::join(writable, ", "),
                       duration, command.text);
}

} // namespace belay::shell
