#include "cli/commands/journal/journal.hpp"

#include "runtime/environment.hpp"

namespace belay::cli {

result<store::address> read_store_address(std::string_view text) {
    result<store::address> where = store::address::parse(text);
    if (where && !where->is_files()) {
        runtime::withdraw_secrets(where->secrets());
        runtime::withdraw_variable("PGPASSWORD");
    }
    return where;
}

result<store::journal_list> journals_named(std::string_view store,
                                           const std::vector<std::string>& sessions) {
    const result<store::address> where = read_store_address(store);
    return where ? store::find_journals(*where, sessions) : where.error();
}

task<int> as_task(std::function<int()> work) {
    co_return work();
}

command journal_command() {
    return {.name = "journal",
            .job = "Read, verify and recheck stored sessions",
            .subcommands = {list_command(), show_command(), verify_command(), recheck_command(),
                            report_command(), cost_command(), prune_command(), import_command()}};
}

} // namespace belay::cli
