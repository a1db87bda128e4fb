// The input is a container's log, then an operator's signatures, then a pattern to search for, with
// a form feed between each two.
#include "kubernetes/cluster/snapshot/saved_log.hpp"
#include "kubernetes/engine/log_signatures.hpp"
#include "support/text/text.hpp"
#include "tests/fuzz/fuzzing.hpp"

namespace belay::fuzz {
namespace {

using namespace kubernetes;

/// How many lines matched.
std::size_t check_digest(const log_signatures& signatures, std::string_view log) {
    const log_digest digest = signatures.digest(log);
    require(log.find(digest.last_error) != log.npos, "the last error is in the log");
    std::size_t next = 0;
    for (const log_match& match : digest.failures) {
        require(log.find(match.line) != log.npos, "a quoted line is in the log", match.line);
        require(match.line.find(match.host) != log.npos, "a host is in its line", match.host);
        require(match.from_end >= next && match.from_end < digest.line_count,
                "matches come newest first, one for a line");
        next = match.from_end + 1;
    }
    if (digest.says_it_listens_on(8080))
        require(log.find("8080") != log.npos, "an open port is named in the log");
    return digest.failures.size() + digest.listening.size();
}

void check_search(std::string_view log, std::string_view pattern) {
    using namespace std::chrono;
    const log_query query{.lines = 5, .pattern = std::string(pattern), .since = hours(1)};
    const auto found = saved_log::from_text(log).read(query, true, sys_days(2026y / 1 / 5));
    if (!found)
        return;
    require(*found == support::valid_utf8(*found), "a search shows UTF-8", *found);
    require(support::split_lines(*found).size() <= query.lines + 1,
            "a search shows the lines asked for, and at most one note", *found);
}

} // namespace

void check(std::string_view input) {
    const std::string_view log = take_until(input, '\f');
    const std::string_view extra = take_until(input, '\f');
    check_search(log, input);
    const std::size_t matched = check_digest(log_signatures::built_in(), log);
    if (extra.empty())
        return;
    if (const auto extended = log_signatures::parse(extra))
        require(check_digest(**extended, log) >= matched, "more signatures lose no match");
    else
        require(!extended.error().message.empty(), "a refusal has a reason");
}

} // namespace belay::fuzz
