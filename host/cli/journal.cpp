// The `journal` command, and the two parts of it that deal in files: `verify` and `prune`.
#include "cli/journal.hpp"

#include "cli/console.hpp"
#include "cli/journal_cost.hpp"
#include "cli/journal_story.hpp"
#include "journal/reader.hpp"
#include "journal/writer.hpp"
#include "support/json_text.hpp"
#include "support/text.hpp"

#include <boost/algorithm/string/case_conv.hpp>

#include <charconv>
#include <fstream>
#include <set>

namespace belay::cli {
namespace {

namespace fs = std::filesystem;

struct verify_options {
    std::vector<std::string> sessions;
    std::vector<std::string> heads; // A list, so that an empty --head is told from none.
    bool json = false;
};

void print_verdict(console& screen, const fs::path& file, const journal::contents& found,
                   std::size_t after_head) {
    constexpr std::size_t max_listed = 20;
    const std::string name = support::printable_line(file.native());
    screen.put_text(found.damage.empty()
                        ? fmt::format("{}: intact, {}, head {}", name,
                                      support::count_of(found.events.size(), "event"), found.head())
                        : name + ": damaged");
    for (std::size_t index = 0; index < std::min(found.damage.size(), max_listed); ++index)
        screen.put_text("  " + found.damage[index].message);
    if (found.damage.size() > max_listed)
        screen.put_text(fmt::format("  and {} more", found.damage.size() - max_listed));
    if (after_head > 0)
        screen.put_text(fmt::format("  the given head does not vouch for the {} after it",
                                    support::count_of(after_head, "event")));
}

bool is_hash(std::string_view text) {
    return text.size() == 64 && text.find_first_not_of("0123456789abcdef") == text.npos;
}

int verify(const verify_options& options) {
    std::string head;
    if (!options.heads.empty()) {
        head = support::trim(options.heads.front());
        boost::to_lower(head);
        if (options.heads.size() != 1 || options.sessions.size() != 1)
            return refuse_usage(fail("--head takes one hash, and needs the session that it is of"));
        if (!is_hash(head))
            return refuse_usage(fail("--head takes the `hash` of a `result` event: 64 hex digits"));
    }
    const auto files = journals_named(options.sessions);
    if (!files)
        return refuse_usage(files.error());
    console screen;
    json::array verdicts;
    bool all_intact = true;
    for (const fs::path& file : *files) {
        auto found = journal::examine_file(file);
        if (!found) {
            print_error(found.error().message);
            all_intact = false;
            continue;
        }
        const std::size_t after_head = head.empty() ? 0 : journal::check_head(*found, head);
        all_intact = all_intact && found->damage.empty();
        if (!options.json)
            print_verdict(screen, file, *found, after_head);
        json::object verdict = describe_chain(*found);
        verdict["journal"] = file.native();
        if (!head.empty())
            verdict["events_after_head"] = after_head;
        verdicts.emplace_back(std::move(verdict));
    }
    if (options.json)
        screen.put_json(
            support::to_json_text(json::object{{"intact", all_intact}, {"journals", verdicts}}));
    else if (files->empty())
        screen.put_text("There are no stored sessions.");
    return all_intact ? exit_code::success : exit_code::error;
}

struct prune_options {
    std::vector<std::string> sessions;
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

/// Whatever file is named, only a journal may go.
bool is_journal(const fs::path& file) {
    std::string start(64, '\0');
    start.resize(std::ifstream(file).read(start.data(), std::ssize(start)).gcount());
    return journal::begins_as_journal(start);
}

result<void> remove_session(const fs::path& file, bool dry_run) {
    // Held to the end, so that no resume can begin. A dry run must not keep one out.
    std::optional<result<journal::writer>> lock;
    if (!dry_run && !lock.emplace(journal::writer::lock(file)))
        return lock->error();
    if (std::error_code ignored; !fs::is_regular_file(file, ignored) || !is_journal(file))
        return fail("{} is no journal: it does not begin with session_start", file.native());
    if (dry_run)
        return {};

    // The journal goes last, so that what cannot be removed is found again.
    std::vector<fs::path> parts{fs::path(file).concat(".torn"), file};
    // Beside a copy that is kept elsewhere, a folder of its name is somebody else's.
    std::error_code error;
    if (const auto state = journal::state_folder();
        state && fs::equivalent(file.parent_path(), *state / "sessions", error) &&
        file.extension() == ".jsonl" && !file.filename().native().starts_with('.'))
        parts.insert(parts.begin(), fs::path(file).replace_extension());
    for (const fs::path& part : parts)
        if (fs::remove_all(part, error); error)
            return fail("cannot remove {}: {}", part.native(), error.message());
    return {};
}

result<std::vector<fs::path>> journals_to_prune(const prune_options& options) {
    if (options.sessions.empty() && options.older_than.empty())
        return fail("say which sessions to remove: by id, or with --older-than 30d");
    auto files = journals_named(options.sessions);
    if (!files || options.older_than.empty())
        return files;
    const auto age = parse_age(options.older_than);
    if (!age)
        return age.error();
    std::erase_if(*files, [&](const fs::path& file) {
        std::error_code gone;
        const fs::file_time_type written = fs::last_write_time(file, gone);
        return gone || fs::file_time_type::clock::now() - written < *age;
    });
    return files;
}

int prune(const prune_options& options) {
    const auto files = journals_to_prune(options);
    if (!files)
        return refuse_usage(files.error());
    console screen;
    json::array removed;
    json::array kept;
    bool failed = false;
    for (const fs::path& file : *files) {
        const bool is_live = journal::is_being_written(file);
        const result<void> gone = is_live ? fail("another process is writing {}", file.native())
                                          : remove_session(file, options.dry_run);
        json::object entry{{"session_id", file.stem().native()}, {"journal", file.native()}};
        if (!gone) {
            entry["reason"] = gone.error().message;
            print_error("kept: " + gone.error().message);
            failed = failed || !is_live || !options.sessions.empty();
        } else if (!options.json) {
            screen.put_text(support::printable_line(file.stem().native()));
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

command verify_command() {
    const auto given = std::make_shared<verify_options>();
    return {"verify",
            "Find edited, dropped, reordered and inserted lines",
            {{"SESSION", "", "Ids or files; all stored sessions by default", &given->sessions},
             {"--head", "HASH", "A result's hash, kept elsewhere; it also shows a cut or a rewrite",
              &given->heads},
             json_option(given->json)},
            [given] { return at_once([given] { return verify(*given); }); }};
}

command prune_command() {
    const auto given = std::make_shared<prune_options>();
    return {"prune",
            "Remove stored sessions, by id or by age",
            {{"SESSION", "", "Ids or files", &given->sessions},
             {"--older-than", "AGE", "Only those last written this long ago, such as 30d or 12h",
              &given->older_than},
             {"--dry-run", "", "List them, and remove nothing", &given->dry_run},
             json_option(given->json)},
            [given] { return at_once([given] { return prune(*given); }); }};
}

command cost_command() {
    const auto given = std::make_shared<cost_options>();
    return {
        "cost",
        "Total stored sessions by model and day",
        {{"SESSION", "", "Ids or files; all stored sessions by default", &given->sessions},
         {"--spend-logs", "URL", "Reconcile with this LiteLLM proxy", &given->spend_logs},
         {"--api-key-env", "NAME", "The variable that holds the proxy's key", &given->api_key_env},
         json_option(given->json)},
        [given] { return journal_cost(*given); }};
}

} // namespace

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

int refuse_usage(const failure& why) {
    print_error(why.message);
    return exit_code::usage;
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
