#include "cli/journal.hpp"

#include "journal/reader.hpp"

#include <set>

namespace belay::cli {

namespace fs = std::filesystem;

result<std::vector<fs::path>> journals_named(const std::vector<std::string>& sessions) {
    if (sessions.empty())
        return journal::list_journals();
    std::vector<fs::path> files;
    std::set<fs::path> seen;
    for (const std::string& session : sessions) {
        const auto file = journal::find_journal(session);
        if (!file)
            return file.error();
        if (seen.insert(*file).second)
            files.push_back(*file);
    }
    return files;
}

task<int> at_once(std::function<int()> work) {
    co_return work();
}

command journal_command() {
    return {.name = "journal",
            .job = "Read, verify and recheck stored sessions",
            .subcommands = {list_command(), show_command(), verify_command(), recheck_command(),
                            report_command(), cost_command(), prune_command()}};
}

} // namespace belay::cli
