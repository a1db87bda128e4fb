#include "cluster/log_tail.hpp"

#include "support/text/text.hpp"
#include "tools/scrub.hpp"

#include <re2/re2.h>

#include <ranges>

namespace belay::kubernetes {
namespace {

constexpr std::size_t min_log_window = std::size_t{256} << 10;
constexpr std::size_t max_log_line_bytes = 1000;

/// The scrubber must see the start of a credential that spans lines, such as a private key.
constexpr std::size_t scrub_context_lines = 120;

std::string_view last_lines_of(std::string_view text, std::size_t count) {
    std::size_t start = text.size();
    for (std::size_t seen = 0; seen <= count; ++seen) {
        start = start == 0 ? text.npos : text.rfind('\n', start - 1);
        if (start == text.npos)
            return text;
    }
    return text.substr(start + 1);
}

/// The line as it is shown, if it matches. Of a long one, that is the part with the match.
std::optional<std::string> matching_part(std::string_view line, const RE2& pattern) {
    re2::StringPiece match;
    if (!pattern.Match({line.data(), line.size()}, 0, line.size(), RE2::UNANCHORED, &match, 1))
        return std::nullopt;
    const auto offset = static_cast<std::size_t>(match.data() - line.data());
    if (line.size() <= max_log_line_bytes || offset < max_log_line_bytes / 2)
        return support::shorten(line, max_log_line_bytes);
    line.remove_prefix(support::utf8_prefix(line, offset - max_log_line_bytes / 2).size());
    return "…" + support::shorten(line, max_log_line_bytes);
}

} // namespace

bool is_log_error(std::string_view text) {
    return text.starts_with("unable to retrieve container logs for ") ||
           text.starts_with("Request log error: ") || text.starts_with("Error from server (");
}

log_tail::log_tail(log_query query, bool truncated)
    : query_(std::move(query)),
      window_(query_.pattern.empty() ? std::max(min_log_window, 2 * query_.max_bytes)
                                     : log_search_bytes),
      truncated_(truncated) {}

void log_tail::append(std::string_view bytes) {
    if (bytes.size() > window_) {
        kept_ = bytes.substr(bytes.size() - window_);
        truncated_ = true;
    } else if (kept_.append(bytes).size() > 2 * window_) {
        kept_.erase(0, kept_.size() - window_);
        truncated_ = true;
    }
}

bool log_tail::is_error() const {
    return !truncated_ && is_log_error(kept_);
}

reading<std::string> log_tail::lines() const {
    const bool searching = !query_.pattern.empty();
    RE2::Options options(RE2::Quiet);
    options.set_case_sensitive(false);
    const RE2 pattern(query_.pattern, options);
    if (!pattern.ok())
        return read_error{"`pattern` is not a valid regular expression: " + pattern.error()};

    const std::string_view end =
        searching ? kept_ : last_lines_of(kept_, query_.lines + scrub_context_lines);
    // Scrub before matching, or a pattern could spell out a credential letter by letter.
    std::string text = support::valid_utf8(std::string(end));
    if (query_.scrub)
        text = scrub_text(text);
    std::vector<std::string_view> all = support::split_lines(text);
    // The start of this line is gone, and with it whatever marked the rest as a credential.
    if (truncated_ && end.size() == kept_.size() && !all.empty())
        all.front() = searching ? "" : "[a line too long to show]";

    std::vector<std::string> shown;
    std::size_t bytes = 0;
    for (auto line = all.rbegin(); line != all.rend() && shown.size() < query_.lines; ++line) {
        auto part =
            searching ? matching_part(*line, pattern) : support::shorten(*line, max_log_line_bytes);
        if (!part)
            continue;
        bytes += part->size() + 1;
        shown.push_back(bytes > query_.max_bytes ? "[earlier lines left out]" : std::move(*part));
        if (bytes > query_.max_bytes)
            break;
    }
    if (searching && truncated_)
        shown.push_back(
            fmt::format("[only the last {} MiB were searched]", log_search_bytes >> 20));
    std::string joined;
    for (const auto& line : std::views::reverse(shown))
        joined.append(line).push_back('\n');
    return joined;
}

} // namespace belay::kubernetes
