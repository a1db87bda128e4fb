#include "support/text/text.hpp"

#include <boost/nowide/utf/utf.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace belay::support {
namespace {

namespace utf = boost::nowide::utf;

/// Takes one character off the front. An invalid sequence costs one byte, and gives utf::illegal.
utf::code_point take_character(std::string_view& text) {
    const char* end = text.data();
    const utf::code_point character = utf::utf_traits<char>::decode(end, end + text.size());
    const bool valid = character != utf::illegal && character != utf::incomplete;
    text.remove_prefix(valid ? end - text.data() : 1);
    return valid ? character : utf::illegal;
}

bool reorders_text(utf::code_point character) {
    return (character >= 0x202A && character <= 0x202E) ||
           (character >= 0x2066 && character <= 0x2069);
}

std::string escape_controls(std::string_view text, bool keep_layout) {
    std::string escaped;
    while (!text.empty()) {
        const std::string_view start = text;
        const utf::code_point character = take_character(text);
        if (character == '\n')
            escaped += keep_layout ? "\n" : "\\n";
        else if (character == '\t')
            escaped += keep_layout ? "\t" : "\\t";
        else if (character == '\r')
            escaped += "\\r";
        else if (character == utf::illegal || character < 0x20 || character == 0x7F)
            escaped += fmt::format("\\x{:02x}", static_cast<unsigned char>(start[0]));
        else if ((character >= 0x80 && character < 0xA0) || reorders_text(character))
            escaped += fmt::format("\\u{:04x}", character);
        else
            escaped += start.substr(0, start.size() - text.size());
    }
    return escaped;
}

} // namespace

std::string valid_utf8(std::string text) {
    std::string mended;
    const char* copied = text.data();
    for (std::string_view rest = text; !rest.empty();) {
        const char* start = rest.data();
        if (static_cast<unsigned char>(*start) < 0x80) {
            rest.remove_prefix(1);
        } else if (take_character(rest) == utf::illegal) {
            mended.append(copied, start).append("\uFFFD");
            copied = rest.data();
        }
    }
    if (mended.empty())
        return text;
    mended.append(text, copied - text.data());
    return mended;
}

std::string_view utf8_prefix(std::string_view text, std::size_t max_bytes) {
    while (max_bytes > 0 && max_bytes < text.size() &&
           utf::utf_traits<char>::is_trail(text[max_bytes]))
        --max_bytes;
    return text.substr(0, max_bytes);
}

std::string shorten(std::string_view text, std::size_t max_bytes) {
    return fmt::format("{}{}", utf8_prefix(text, max_bytes), text.size() > max_bytes ? "…" : "");
}

std::string printable(std::string_view text) {
    return escape_controls(text, true);
}

std::string printable_line(std::string_view text) {
    return escape_controls(text, false);
}

std::string_view trim(std::string_view text) {
    constexpr std::string_view space = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
    return text.substr(0, text.find_last_not_of(space) + 1);
}

std::string_view without_bom(std::string_view text) {
    constexpr std::string_view bom = "\uFEFF";
    return text.substr(text.starts_with(bom) ? bom.size() : 0);
}

std::vector<std::string_view> split_lines(std::string_view text) {
    std::vector<std::string_view> lines;
    while (!text.empty()) {
        std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        if (line.ends_with('\r'))
            line.remove_suffix(1);
        lines.push_back(line);
    }
    return lines;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t column = 1; column < row.size(); ++column) {
            const std::size_t replaced = diagonal + (letter == to[column - 1] ? 0 : 1);
            diagonal = row[column];
            row[column] = std::min({replaced, row[column] + 1, row[column - 1] + 1});
        }
    }
    return row.back();
}

std::string nearest_word(std::string_view word, std::span<const std::string> candidates) {
    constexpr std::size_t longest_word = 128; // Keeps the cost small for any input.
    const auto nearest = std::ranges::min_element(candidates, {}, [&](const std::string& other) {
        return edit_distance(word.substr(0, longest_word), other);
    });
    return nearest == candidates.end() ? std::string() : *nearest;
}

std::string count_of(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

} // namespace belay::support
