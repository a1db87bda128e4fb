// Base64 that is wrapped over lines, each of which may have a gutter: a line number, a path, a
// diff's sign or a log's prefix. A line ends at a line end, or at `\n` in a quoted string.
#pragma once

#include "support/secrets/scanning.hpp"

#include <optional>

namespace belay::support::credentials {

/// Base64 digits and their padding.
struct run {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::size_t width = 0; ///< An escaped digit, such as `\/`, counts as one.

    std::string_view in(std::string_view text) const { return text.substr(begin, end - begin); }
};

/// The run that starts here. It may be empty.
run run_at(std::string_view text, std::size_t begin);

/// The first run from here on that is at least `width` wide.
std::optional<run> next_wide_run(std::string_view text, std::size_t position, std::size_t width);

/// A line, or as much of it as is near.
struct line {
    std::size_t begin = 0;
    std::size_t end = 0;

    std::string_view in(std::string_view text) const { return text.substr(begin, end - begin); }
};

/// The nearest line after or before the one at this position that has a letter in it.
std::optional<line> line_after(std::string_view text, std::size_t position);
std::optional<line> line_before(std::string_view text, std::size_t position);

/// The run that the line ends with, but for quotes and commas.
std::optional<run> last_run(std::string_view text, const line& within);

/// Whether the line at `inner` has the same words before that position as the line at `outer`, or
/// none. Numbers and signs differ from line to line, and do not count.
bool shares_gutter(std::string_view text, std::size_t inner, std::size_t outer);

} // namespace belay::support::credentials
