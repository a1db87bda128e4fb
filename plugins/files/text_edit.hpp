// Changes to a file's text that keep the way in which it was saved.
#pragma once

#include "support/result.hpp"

#include <string>
#include <string_view>

namespace belay::files {

/// The largest file that is written or edited.
inline constexpr std::size_t max_file_bytes = std::size_t{64} << 20;

/// `content` with the BOM and line ends of `original`. Content with a CRLF keeps its own line ends.
std::string in_style_of(std::string_view original, std::string_view content);

struct edited_text {
    std::string text;
    std::size_t replacements = 0;
};

/// Replaces the one place that holds `from`, or all of them, and leaves every other byte alone.
/// LF in `from` matches CRLF too, unless `from` holds a CR itself.
result<edited_text> replace_text(std::string_view text, std::string_view from, std::string_view to,
                                 bool replace_all);

} // namespace belay::files
