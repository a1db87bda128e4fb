#include "file_search.hpp"

#include "support/text/encoding.hpp"
#include "support/text/text.hpp"

#include <algorithm>
#include <utility>

namespace belay::files {
namespace {

constexpr std::size_t max_shown_bytes = 500;
constexpr std::size_t field_reach = 100;
constexpr std::size_t word_reach = 2000;

/// How far to move a cut outwards so that it does not split a credential, which a masking hook
/// would then miss. It prefers the end of a field, which keeps a name with its value, to the end of
/// a word. The edge of the line counts as both.
template <class Iterator>
std::size_t distance_to_break(const Iterator& cut, const Iterator& edge) {
    const auto rest = static_cast<std::size_t>(edge - cut);
    for (const auto& [breaks, reach] : {std::pair(std::string_view(",;"), field_reach),
                                        std::pair(std::string_view(",; \t"), word_reach)}) {
        const Iterator last = cut + static_cast<std::ptrdiff_t>(std::min(reach, rest));
        const Iterator found = std::find_first_of(cut, last, breaks.begin(), breaks.end());
        if (found != last || last == edge)
            return static_cast<std::size_t>(found - cut);
    }
    return 0;
}

std::string excerpt(std::string_view line, std::size_t match) {
    if (line.size() <= max_shown_bytes)
        return std::string(line);
    const std::size_t first = match - std::min(match, max_shown_bytes / 2);
    const std::string_view before = support::utf8_prefix(line, first);
    const std::string_view after = line.substr(std::min(first + max_shown_bytes, line.size()));
    const std::size_t begin = before.size() - distance_to_break(before.rbegin(), before.rend());
    const std::size_t end =
        line.size() - after.size() + distance_to_break(after.begin(), after.end());
    return (begin > 0 ? "…" : "") + support::shorten(line.substr(begin), end - begin);
}

class match_collector {
public:
    explicit match_collector(const search_request& request) : request_(request) {}

    bool is_full() const { return matches_ == request_.max_matches; }

    void take(std::string_view block, bool is_last) {
        const bool may_match = request_.pattern.may_match(block);
        if (!may_match && is_last && lines_after_ == 0)
            return;
        while (!block.empty() && !is_full()) {
            const std::string_view line = take_line(block);
            ++number_;
            if (const auto match = may_match ? request_.pattern.find(line) : std::nullopt)
                keep_match(line, *match);
            else if (request_.context > 0)
                keep_context(line);
        }
    }

    std::vector<found_line> finish() && {
        lines_.resize(kept_);
        return std::move(lines_);
    }

private:
    void keep_match(std::string_view line, std::size_t match) {
        lines_.push_back({number_, excerpt(line, match), true});
        kept_ = lines_.size();
        lines_after_ = request_.context;
        ++matches_;
    }

    void keep_context(std::string_view line) {
        lines_.push_back({number_, excerpt(line, 0), false});
        if (lines_after_ > 0) {
            --lines_after_;
            ++kept_;
        } else if (lines_.size() - kept_ > request_.context) {
            lines_.erase(lines_.begin() + static_cast<std::ptrdiff_t>(kept_));
        }
    }

    const search_request& request_;
    std::vector<found_line> lines_;
    std::size_t kept_ = 0; // The lines after these are kept only if a match follows.
    std::size_t lines_after_ = 0;
    std::size_t number_ = 0;
    std::size_t matches_ = 0;
};

} // namespace

result<file_matches> search_file(line_reader& reader, const search_request& request) {
    match_collector found(request);
    std::string_view caveat;
    while (!reader.at_end() && !found.is_full()) {
        const auto block = reader.next_block();
        if (!block)
            return block.error();
        found.take(*block, reader.at_end());
        if (request.needs_utf8 && caveat.empty() && !support::check_is_utf8(*block))
            caveat = "it is not UTF-8, so only an ASCII pattern is sure to match";
    }
    if (reader.has_cut_a_line())
        caveat = "only the first 16 MiB of a line were searched";
    return file_matches{std::move(found).finish(), caveat};
}

} // namespace belay::files
