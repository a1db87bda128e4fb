#include "cli/journal.hpp"

namespace belay::cli {

result<store::journal_list> journals_named(std::string_view store,
                                           const std::vector<std::string>& sessions) {
    const result<store::address> where = store::address::parse(store);
    return where ? store::find_journals(*where, sessions) : where.error();
}

task<int> at_once(std::function<int()> work) {
    co_return work();
}

command journal_command() {
    return {.name = "journal",
            .job = "Read, verify and recheck stored sessions",
            .subcommands = {list_command(), show_command(), verify_command(), recheck_command(),
                            report_command(), cost_command(), prune_command(), import_command()}};
}

} // namespace belay::cli
