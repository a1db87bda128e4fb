// The end of a page of read_file. The truncate plugin writes it too, when it shortens a page.
#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>

namespace belay::support {

/// The length at which the truncate plugin cuts a result, unless it is configured otherwise.
inline constexpr std::size_t default_result_chars = 16000;

inline constexpr std::string_view not_utf8_remark =
    "\n[Lines with \uFFFD hold bytes that are not UTF-8.]";

inline std::string page_footer(std::size_t first, std::size_t last,
                               std::optional<std::size_t> total) {
    return fmt::format("\n[Lines {}-{}{}. To go on, call again with offset {}.]", first, last,
                       total ? fmt::format(" of {}", *total) : "", last + 1);
}

} // namespace belay::support
