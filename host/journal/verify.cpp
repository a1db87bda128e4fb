#include "journal/verify.hpp"

#include "journal/chain.hpp"
#include "journal/reader.hpp"
#include "journal/writer.hpp"
#include "support/text/text.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

namespace belay::journal {
namespace {

/// A line's position in the chain, as the line states it.
struct link {
    std::size_t line = 0;
    std::string_view defect; ///< Why it is invalid; empty if its hash matches.
    std::int64_t seq = 0;
    std::string session;
    std::string prev;
    std::string hash;
};

link link_of(std::size_t line, std::string_view text, const json::object& event) {
    if (!event.contains("hash"))
        return {line, "it has no hash"};
    if (!is_sealed(text))
        return {line, "it does not match its hash"};
    const auto [next_seq, hash] = chain_end::after(event);
    if (next_seq == 0)
        return {line, "it has no seq"};
    return {line,
            {},
            next_seq - 1,
            std::string(text_field(event, "session_id")),
            std::string(text_field(event, "prev")),
            hash};
}

/// Whether the last line could be a write that a crash interrupted. Belay writes no CR.
bool may_be_torn(std::string_view text) {
    const std::size_t start = text.rfind('\n') + 1;
    return start < text.size() && text.find('\r', start) == text.npos &&
           (start > 0 || begins_as_journal(text));
}

/// Finds the fewest changes that explain a broken chain, so that it reports the lines that were
/// changed and not all that follow.
class chain_verifier {
public:
    explicit chain_verifier(const std::vector<link>& links) : links_(links) {
        place_sealed_lines();
        place_flawed_lines();
        find_moved_lines();
        find_broken_links();
    }

    std::vector<damage> findings() && {
        std::ranges::sort(found_, {},
                          [](const damage& one) { return std::tie(one.line, one.kind); });
        return std::move(found_);
    }

private:
    void report(std::string_view kind, const link& at, std::string_view why) {
        found_.push_back({kind, at.line, fmt::format("line {} was {}: {}", at.line, kind, why)});
    }

    std::string_view own_session() const {
        std::map<std::string_view, std::size_t> lines;
        for (const link& one : links_)
            lines[one.session] += one.defect.empty() ? 1 : 0;
        return std::ranges::max_element(lines, {}, [](const auto& pair) { return pair.second; })
            ->first;
    }

    // If two lines have the same seq, keep the one that a later line refers to.
    void place_sealed_lines() {
        const std::string_view session = own_session();
        std::set<std::string_view> built_on;
        for (const link& one : links_)
            built_on.insert(one.prev);
        for (const link& one : links_) {
            if (!one.defect.empty())
                continue;
            if (one.session != session) {
                report("inserted", one, "it belongs to another session");
                continue;
            }
            const auto [place, is_free] = by_seq_.emplace(one.seq, &one);
            if (is_free)
                continue;
            const link*& holder = place->second;
            const bool wins = built_on.contains(one.hash) && !built_on.contains(holder->hash);
            const link* loser = wins ? std::exchange(holder, &one) : &one;
            report("inserted", *loser, fmt::format("seq {} is on line {}", one.seq, holder->line));
        }
    }

    // An invalid line in the position of a missing one is that line, edited.
    void place_flawed_lines() {
        std::int64_t expected = 0;
        for (const link& one : links_) {
            if (one.defect.empty()) {
                if (is_in_position(one))
                    expected = one.seq + 1;
            } else if (by_seq_.emplace(expected, &one).second) {
                report("edited", one, fmt::format("{} (seq {})", one.defect, expected++));
            } else {
                report("inserted", one, one.defect);
            }
        }
    }

    bool is_in_position(const link& one) const {
        const auto place = by_seq_.find(one.seq);
        return place != by_seq_.end() && place->second == &one;
    }

    // The longest increasing subsequence stayed in place, and the other lines were moved.
    void find_moved_lines() {
        std::map<const link*, std::int64_t> in_file_order;
        for (const auto& [seq, one] : by_seq_)
            in_file_order[one] = seq;
        std::map<std::int64_t, const link*>
            run_ends; // Of each length, the one with the lowest seq.
        std::map<const link*, const link*> before;
        for (const auto& [one, seq] : in_file_order) {
            const auto end = run_ends.emplace(seq, one).first;
            before[one] = end == run_ends.begin() ? nullptr : std::prev(end)->second;
            if (std::next(end) != run_ends.end())
                run_ends.erase(std::next(end));
        }
        std::set<const link*> stayed;
        for (const link* one = run_ends.rbegin()->second; one; one = before[one])
            stayed.insert(one);

        std::string place = "first";
        for (const auto& [seq, one] : by_seq_) {
            if (!stayed.contains(one))
                report("reordered", *one, fmt::format("it has seq {}, and belongs {}", seq, place));
            place = fmt::format("after line {}", one->line);
        }
    }

    void find_broken_links() {
        std::int64_t expected = 0;
        const link* last = nullptr;
        for (const auto& [seq, one] : by_seq_) {
            const bool can_compare = one->defect.empty() && (!last || last->defect.empty());
            if (seq != expected)
                report_gap(*one, expected, seq - 1);
            else if (can_compare && !last && !one->prev.empty())
                report("edited", *one, "it is the first, yet names a line before it");
            else if (can_compare && last && one->prev != last->hash)
                report("edited", *last,
                       fmt::format("its hash is not the one that line {} has for it (seq {})",
                                   one->line, seq - 1));
            expected = seq + 1;
            last = one;
        }
    }

    void report_gap(const link& next, std::int64_t from, std::int64_t to) {
        found_.push_back(
            {"dropped", next.line,
             from == to
                 ? fmt::format("a line was dropped before line {}: seq {} is missing", next.line,
                               from)
                 : fmt::format("{} lines were dropped before line {}: seq {} to {} are missing",
                               to - from + 1, next.line, from, to)});
    }

    const std::vector<link>& links_;
    std::map<std::int64_t, const link*> by_seq_;
    std::vector<damage> found_;
};

} // namespace

contents examine(std::string_view text) {
    contents found;
    std::vector<link> links;
    bool is_torn = false;
    const auto lines = support::split_lines(support::without_bom(text));
    for (const std::string_view line : lines) {
        ++found.lines;
        if (support::trim(line).empty())
            continue;
        if (auto event = read_event(line))
            links.push_back(
                link_of(found.lines, line, found.events.emplace_back(std::move(*event))));
        else if (found.lines == lines.size() && may_be_torn(text))
            is_torn = true;
        else
            links.push_back({found.lines, "it is not a JSON object"});
    }

    if (!links.empty())
        found.damage = chain_verifier(links).findings();
    if (is_torn)
        found.damage.push_back({"torn", found.lines,
                                fmt::format("line {} is torn, as by a crash or a full disk; a "
                                            "resume sets it aside",
                                            found.lines)});
    else if (links.empty())
        found.damage.push_back({"empty", 1, "the file is empty"});
    return found;
}

result<contents> examine_file(const std::filesystem::path& file) {
    const bool is_live = is_being_written(file);
    const auto text = read_journal(file);
    if (!text)
        return text.error();
    contents found = examine(*text);
    if (is_live)
        std::erase_if(found.damage, std::mem_fn(&damage::is_unfinished_write));
    return found;
}

std::size_t check_head(contents& found, std::string_view kept_head) {
    const auto head = std::ranges::find(found.events, kept_head, [](const json::object& event) {
        return text_field(event, "hash");
    });
    if (head != found.events.end())
        return found.events.end() - head - 1;
    found.damage.push_back({"cut", found.lines + 1,
                            fmt::format("no line has the head hash: the journal was cut after line "
                                        "{}, or rewritten",
                                        found.lines)});
    return 0;
}

} // namespace belay::journal
