// `journal prune`.
#include "cli/commands/journal/journal.hpp"
#include "cli/terminal/console.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <charconv>

namespace belay::cli {
namespace {

struct prune_options {
    std::vector<std::string> sessions;
    std::string store;
    std::string older_than;
    bool dry_run = false;
    bool json = false;
};

using span_of_time = std::chrono::duration<double>;

result<span_of_time> parse_age(std::string_view text) {
    const std::map<std::string_view, int> seconds{
        {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}, {"w", 7 * 86400}};
    std::uint32_t count = 0;
    const auto [unit, error] = std::from_chars(text.begin(), text.end(), count);
    const auto known = seconds.find(std::string_view(unit, text.end()));
    if (error != std::errc() || known == seconds.end())
        return fail("--older-than takes a whole number and s, m, h, d or w, such as 30d");
    return span_of_time(count) * known->second;
}

result<store::journal_list> journals_to_prune(const prune_options& options) {
    if (options.sessions.empty() && options.older_than.empty())
        return fail("say which sessions to remove: by id, or with --older-than 30d");
    auto journals = journals_named(options.store, options.sessions);
    if (!journals || options.older_than.empty())
        return journals;
    const auto age = parse_age(options.older_than);
    if (!age)
        return age.error();
    std::erase_if(*journals, [&](const auto& stored) { return stored->age() < *age; });
    return journals;
}

int prune(const prune_options& options) {
    const auto journals = journals_to_prune(options);
    if (!journals)
        return refuse_usage(journals.error());
    console screen;
    json::array removed;
    json::array kept;
    bool failed = false;
    for (const auto& stored : *journals) {
        const bool is_live = stored->has_writer();
        const result<void> gone = is_live
                                      ? fail("another process is writing {}", stored->location())
                                      : stored->remove(options.dry_run);
        json::object entry{{"session_id", stored->id()}, {"journal", stored->location()}};
        if (!gone) {
            entry["reason"] = gone.error().message;
            print_error("kept: " + gone.error().message);
            failed = failed || !is_live || !options.sessions.empty();
        } else if (!options.json) {
            screen.put_text(support::printable_line(stored->id()));
        }
        (gone ? removed : kept).emplace_back(std::move(entry));
    }
    if (options.json)
        screen.put_json(support::to_json_text(
            json::object{{"dry_run", options.dry_run}, {"removed", removed}, {"kept", kept}}));
    else
        screen.line({{style::plain, options.dry_run ? "Would remove " : "Removed "},
                     {style::plain, support::count_of(removed.size(), "session") + "."}});
    return failed ? exit_code::error : exit_code::success;
}

} // namespace

command prune_command() {
    const auto given = std::make_shared<prune_options>();
    return {"prune",
            "Remove stored sessions, by id or by age",
            {{"SESSION", "", "Ids or files", &given->sessions},
             {"--older-than", "AGE", "Only those last written this long ago, such as 30d or 12h",
              &given->older_than},
             {"--dry-run", "", "List them, and remove nothing", &given->dry_run},
             store_option(given->store),
             json_option(given->json)},
            [given] { return as_task([given] { return prune(*given); }); }};
}

} // namespace belay::cli
