#include "cluster/cluster.hpp"

#include "support/text/text.hpp"
#include "tools/scrub.hpp"

namespace belay::kubernetes {
namespace {

constexpr std::size_t max_pages = 1000;
constexpr std::size_t log_window = std::size_t{256} << 10;
constexpr std::size_t max_line_bytes = 1000;

} // namespace

reading<bool> for_each(cluster& source, list_query query,
                       const std::function<void(const json::value&)>& visit) {
    for (std::size_t pages = 0; pages < max_pages; ++pages) {
        const auto found = source.list(query);
        if (!found)
            return found.error();
        std::ranges::for_each(found->items, std::cref(visit));
        if (found->next.empty())
            return found->partial;
        query.continue_token = found->next;
    }
    return read_error{
        fmt::format("The list of {} has more than {} pages.", query.type.plural, max_pages)};
}

void log_tail::append(std::string_view bytes) {
    kept_ += bytes;
    if (kept_.size() > 2 * log_window) {
        kept_.erase(0, kept_.size() - log_window);
        cut_ = true;
    }
}

std::string log_tail::last_lines(const log_query& query) const {
    std::string text = support::valid_utf8(kept_);
    if (query.scrub)
        text = scrub_text(text);
    std::size_t count = query.lines;
    std::vector<std::string_view> lines = support::split_lines(text);
    // The start of this line is gone, and with it whatever marked the rest as a credential.
    if (cut_ && !lines.empty())
        lines.front() = "[a line too long to show]";

    std::string tail;
    for (auto line = lines.rbegin(); line != lines.rend() && count > 0; ++line, --count) {
        const std::string shown = support::shorten(*line, max_line_bytes) + '\n';
        if (tail.size() + shown.size() > query.max_bytes)
            return "[earlier lines left out]\n" + tail;
        tail.insert(0, shown);
    }
    return tail;
}

} // namespace belay::kubernetes
