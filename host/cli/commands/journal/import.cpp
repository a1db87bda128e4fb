// `journal import`.
#include "store/import.hpp"
#include "cli/commands/journal/journal.hpp"
#include "cli/terminal/console.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

namespace belay::cli {
namespace {

struct import_options {
    std::vector<std::string> sessions;
    std::string store;
    bool json = false;
};

int import_sessions(const import_options& options) {
    const result<store::address> target = read_store_address(options.store);
    if (target && target->is_files())
        return refuse_usage(
            fail("import needs a database: give --store postgresql://…, or set BELAY_STORE"));
    const auto report = target ? store::import_files(*target, options.sessions) : target.error();
    if (!report)
        return refuse_usage(report.error());
    for (const std::string& problem : report->problems)
        print_error("left out " + problem);
    console screen;
    if (options.json)
        screen.put_json(
            support::to_json_text(json::object{{"sessions", report->sessions},
                                               {"alerts", report->alerts},
                                               {"already_there", report->already_there},
                                               {"left_out", json::value_from(report->problems)}}));
    else
        screen.put_text(fmt::format("Imported {} and {} into {}, which had {} already.",
                                    support::count_of(report->sessions, "session"),
                                    support::count_of(report->alerts, "alert"), target->name,
                                    support::count_of(report->already_there, "session")));
    return report->problems.empty() ? exit_code::success : exit_code::error;
}

} // namespace

command import_command() {
    const auto given = std::make_shared<import_options>();
    return {
        "import",
        "Copy sessions and the alert queue from files into PostgreSQL",
        {sessions_option(given->sessions), store_option(given->store), json_option(given->json)},
        [given] { return as_task([given] { return import_sessions(*given); }); }};
}

} // namespace belay::cli
