// UTF-8 text.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace belay::support {

/// The text with U+FFFD for each byte that is not valid UTF-8.
std::string valid_utf8(std::string text);

/// The longest start of the text that has at most `max_bytes` and splits no character.
std::string_view utf8_prefix(std::string_view text, std::size_t max_bytes);

/// The text, or its start and "…" if it has more than `max_bytes`.
std::string shorten(std::string_view text, std::size_t max_bytes);

/// The text with visible escapes for all that could steer a terminal or reorder a line: control
/// characters but for newline and tab, bidirectional overrides, and invalid bytes.
std::string printable(std::string_view text);

/// The same on one line: newlines and tabs are escaped too.
std::string printable_line(std::string_view text);

std::string_view trim(std::string_view text);

std::string_view without_bom(std::string_view text);

/// The lines without their LF or CRLF. The last needs no line end.
std::vector<std::string_view> split_lines(std::string_view text);

/// How many bytes must be added, dropped or replaced to get from one to the other.
std::size_t edit_distance(std::string_view from, std::string_view to);

/// The candidate with the fewest edits from `word`; empty only if there are none.
std::string nearest_word(std::string_view word, std::span<const std::string> candidates);

/// "1 call", "2 calls".
std::string count_of(std::size_t count, std::string_view noun);

} // namespace belay::support
