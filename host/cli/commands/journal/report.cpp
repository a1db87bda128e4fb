// `journal report`: a session as one HTML page.
#include "audit/report.hpp"
#include "cli/commands/journal/journal.hpp"
#include "cli/terminal/console.hpp"
#include "support/fs/write_file.hpp"
#include "support/json/json_text.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace belay::cli {
namespace {

struct report_options {
    std::string session;
    std::string store;
    std::string output;
    bool json = false;
};

int report(const report_options& options) {
    const auto found = journals_named(options.store, {options.session});
    const auto view = found ? audit::session_view::read(*found->front()) : found.error();
    if (!view)
        return refuse_usage(view.error());
    const bool to_file = !options.output.empty() && options.output != "-";
    if (std::error_code ignored;
        options.output.ends_with(".jsonl") ||
        std::filesystem::equivalent(options.output, view->location, ignored))
        return refuse_usage(fail("-o {} would overwrite a journal", options.output));

    std::string printed = audit::report_page(*view);
    result<void> written =
        to_file ? support::write_file(options.output, printed, O_TRUNC, support::owner_only)
                : result<void>();
    if (options.json) {
        json::object fields{{"session_id", view->id}};
        fields[to_file ? "file" : "html"] = to_file ? options.output : printed;
        printed = support::to_json_text(fields) + '\n';
    }
    if (written && (options.json || !to_file))
        written = support::write_all(STDOUT_FILENO, printed);
    if (!written)
        print_error(written.error().message);
    return written ? exit_code::success : exit_code::error;
}

} // namespace

command report_command() {
    const auto given = std::make_shared<report_options>();
    return {"report",
            "Write a session as one HTML page",
            {{"SESSION", "", "An id or a file", &given->session, true},
             {"-o,--output", "FILE", "Write it here, and not to standard output", &given->output},
             store_option(given->store),
             json_option(given->json)},
            [given] { return as_task([given] { return report(*given); }); }};
}

} // namespace belay::cli
