// `journal verify`.
#include "journal/verify.hpp"
#include "cli/commands/journal/journal.hpp"
#include "cli/terminal/console.hpp"
#include "support/json/json_text.hpp"
#include "support/text/ascii.hpp"
#include "support/text/text.hpp"

namespace belay::cli {
namespace {

struct verify_options {
    std::vector<std::string> sessions;
    std::string store;
    std::vector<std::string> heads; // A list, to distinguish an empty --head from none.
    bool json = false;
};

void print_verdict(console& screen, std::string_view location, const journal::contents& found,
                   std::size_t after_head) {
    constexpr std::size_t max_listed = 20;
    const std::string name = support::printable_line(location);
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

json::object describe_chain(const journal::contents& found) {
    json::object fields{
        {"intact", found.damage.empty()}, {"events", found.events.size()}, {"head", found.head()}};
    json::array& all = fields["damage"].emplace_array();
    for (const auto& [kind, line, message] : found.damage)
        all.emplace_back(json::object{{"kind", kind}, {"line", line}, {"message", message}});
    return fields;
}

bool is_hash(std::string_view text) {
    return text.size() == 64 && text.find_first_not_of("0123456789abcdef") == text.npos;
}

int verify(const verify_options& options) {
    std::string head;
    if (!options.heads.empty()) {
        head = support::lower_case(support::trim(options.heads.front()));
        if (options.heads.size() != 1 || options.sessions.size() != 1)
            return refuse_usage(fail("--head takes one hash, and needs exactly one session"));
        if (!is_hash(head))
            return refuse_usage(fail("--head takes the `hash` of a `result` event: 64 hex digits"));
    }
    const auto journals = journals_named(options.store, options.sessions);
    if (!journals)
        return refuse_usage(journals.error());
    console screen;
    json::array verdicts;
    bool all_intact = true;
    for (const auto& stored : *journals) {
        auto found = stored->examine();
        if (!found) {
            print_error(found.error().message);
            all_intact = false;
            continue;
        }
        const std::size_t after_head = head.empty() ? 0 : journal::check_head(*found, head);
        all_intact = all_intact && found->damage.empty();
        if (!options.json)
            print_verdict(screen, stored->location(), *found, after_head);
        json::object verdict = describe_chain(*found);
        verdict["journal"] = stored->location();
        if (!head.empty())
            verdict["events_after_head"] = after_head;
        verdicts.emplace_back(std::move(verdict));
    }
    if (options.json)
        screen.put_json(
            support::to_json_text(json::object{{"intact", all_intact}, {"journals", verdicts}}));
    else if (journals->empty())
        screen.put_text("There are no stored sessions.");
    return all_intact ? exit_code::success : exit_code::error;
}

} // namespace

command verify_command() {
    const auto given = std::make_shared<verify_options>();
    return {"verify",
            "Find edited, dropped, reordered and inserted lines",
            {sessions_option(given->sessions),
             {"--head", "HASH", "A result's hash, kept elsewhere; detects truncation or a rewrite",
              &given->heads},
             store_option(given->store),
             json_option(given->json)},
            [given] { return as_task([given] { return verify(*given); }); }};
}

} // namespace belay::cli
