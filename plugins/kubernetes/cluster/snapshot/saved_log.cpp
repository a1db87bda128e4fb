#include "cluster/snapshot/saved_log.hpp"

#include "cluster/log_tail.hpp"
#include "cluster/snapshot/archive.hpp"
#include "cluster/snapshot/saved_text.hpp"
#include "support/fs/regular_file.hpp"
#include "support/text/text.hpp"

#include <re2/re2.h>
#include <unistd.h>

namespace belay::kubernetes {
namespace {

/// The last `max_bytes` of a file, decoded.
result<saved_log> read_file_end(const std::filesystem::path& file, std::size_t max_bytes) {
    const auto opened = support::open_regular_file(file);
    if (!opened)
        return opened.error();
    const off_t size = ::lseek(opened->get(), 0, SEEK_END);
    // An even offset, and the first two bytes, keep UTF-16 readable.
    const off_t skipped = std::max<off_t>(size - static_cast<off_t>(max_bytes), 0) & ~off_t{1};
    std::string bytes(skipped > 0 ? 2 : 0, '\0');
    if (::pread(opened->get(), bytes.data(), bytes.size(), 0) < 0 ||
        ::lseek(opened->get(), skipped, SEEK_SET) < 0)
        return failure{support::last_error()};
    const auto end = support::read_all(opened->get(), 2 * max_bytes);
    if (!end)
        return end.error();
    return saved_log{.text = decode_text(bytes + *end), .truncated = skipped > 0};
}

/// The text from its first line with a time at or after `start`. Nothing if no line has a time.
std::optional<std::string_view> lines_since(std::string_view text, instant start) {
    static const RE2 stamp(R"((\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)))");
    std::optional<std::string_view> recent;
    for (const std::string_view line : support::split_lines(text)) {
        std::string time;
        if (!RE2::PartialMatch({line.data(), line.size()}, stamp, &time))
            continue;
        if (parse_time(time) >= start)
            return text.substr(static_cast<std::size_t>(line.data() - text.data()));
        recent = "";
    }
    return recent;
}

reading<std::string> tail_of(std::string_view text, bool truncated, const log_query& query,
                             instant now) {
    if (is_log_error(text))
        return read_error{"", read_error::why::withheld};
    std::string note;
    if (query.since.count() > 0) {
        if (const auto recent = lines_since(text, now - query.since)) {
            truncated &= recent->size() == text.size();
            text = *recent;
        } else if (!text.empty()) {
            note = "[the saved log has no timestamps, so `since` was not applied]\n";
        }
    }
    log_tail tail(query, truncated);
    tail.append(text);
    auto lines = tail.lines();
    if (lines)
        lines->insert(0, note);
    return lines;
}

} // namespace

saved_log saved_log::from_text(std::string_view text) {
    const std::size_t skipped = text.size() - std::min(text.size(), log_search_bytes);
    return {.text = std::string(text.substr(skipped)), .truncated = skipped > 0};
}

reading<std::string> saved_log::read(const log_query& query, bool is_own, instant now) const {
    if (!file.empty()) {
        // A file for a whole pod may have the container's section anywhere.
        const auto end =
            read_file_end(file, is_own && file.filename() != "logs.txt" ? log_search_bytes
                                                                        : max_snapshot_file_bytes);
        if (!end)
            return read_error{
                fmt::format("Cannot read {}: {}.", file.native(), end.error().message),
                read_error::why::withheld};
        return end->read(query, is_own, now);
    }
    if (!text.starts_with("==== START logs for container ")) {
        if (is_own)
            return tail_of(text, truncated, query, now);
    } else {
        for (const log_section& section : log_sections(text))
            if (section.container == query.container)
                return tail_of(section.text, false, query, now);
    }
    return read_error{"", read_error::why::withheld};
}

} // namespace belay::kubernetes
