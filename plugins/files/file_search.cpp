#include "file_search.hpp"

#include "support/text.hpp"

namespace belay::files {
namespace {

constexpr std::size_t max_shown_bytes = 500;

std::string excerpt(std::string_view line, std::size_t match) {
    if (line.size() <= max_shown_bytes || match < max_shown_bytes / 2)
        return support::shorten(line, max_shown_bytes);
    line.remove_prefix(support::utf8_prefix(line, match - max_shown_bytes / 2).size());
    return "…" + support::shorten(line, max_shown_bytes);
}

class collector {
public:
    explicit collector(const search_request& request) : request_(request) {}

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
        lines_.resize(settled_);
        return std::move(lines_);
    }

private:
    void keep_match(std::string_view line, std::size_t match) {
        lines_.push_back({number_, excerpt(line, match), true});
        settled_ = lines_.size();
        lines_after_ = request_.context;
        ++matches_;
    }

    void keep_context(std::string_view line) {
        lines_.push_back({number_, excerpt(line, 0), false});
        if (lines_after_ > 0) {
            --lines_after_;
            ++settled_;
        } else if (lines_.size() - settled_ > request_.context) {
            lines_.erase(lines_.begin() + static_cast<std::ptrdiff_t>(settled_));
        }
    }

    const search_request& request_;
    std::vector<found_line> lines_;
    std::size_t settled_ = 0; // The lines after these are kept only if a match follows.
    std::size_t lines_after_ = 0;
    std::size_t number_ = 0;
    std::size_t matches_ = 0;
};

} // namespace

result<std::vector<found_line>> search_file(line_reader& reader, const search_request& request) {
    collector found(request);
    while (!reader.at_end() && !found.is_full()) {
        const auto block = reader.next_block();
        if (!block)
            return block.error();
        found.take(*block, reader.at_end());
    }
    return std::move(found).finish();
}

} // namespace belay::files
