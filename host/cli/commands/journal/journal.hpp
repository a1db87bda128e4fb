// What the `journal` commands share.
#pragma once

#include "cli/commands.hpp"
#include "store/stored_journal.hpp"

namespace belay::cli {

command list_command();
command show_command();
command verify_command();
command recheck_command();
command report_command();
command cost_command();
command prune_command();
command import_command();

inline option sessions_option(std::vector<std::string>& target) {
    return {"SESSION", "", "Ids or files; all stored sessions by default", &target};
}

inline option json_option(bool& target) {
    return {"--json", "", "Print one JSON value", &target};
}

inline option store_option(std::string& target) {
    return {.names = "--store",
            .value_name = "URL",
            .help = "Where sessions are kept: files (the default) or postgresql://…",
            .target = &target,
            .variable = "BELAY_STORE"};
}

/// Reads --store, and takes its password out of the environment.
result<store::address> read_store_address(std::string_view text);

/// The journals of these ids or paths, each once; of every stored session if there are none.
result<store::journal_list> journals_named(std::string_view store,
                                           const std::vector<std::string>& sessions);

/// Wraps a synchronous command in a task.
task<int> as_task(std::function<int()> work);

} // namespace belay::cli
