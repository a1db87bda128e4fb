#include "support/secrets/base64_lines.hpp"

#include <string>

namespace belay::support::credentials {
namespace {

/// How far a line is followed. It keeps the work linear on text with no line ends.
constexpr std::size_t reach = 400;
constexpr int max_blank_lines = 4;

/// The length of the line end at this position, or 0.
std::size_t line_end_at(std::string_view text, std::size_t position) {
    const char here = at(text, position);
    if (here == '\\')
        return at(text, position + 1) == 'n' || at(text, position + 1) == 'r' ? 2 : 0;
    return here == '\n' || here == '\r' ? 1 : 0;
}

std::size_t end_of_line(std::string_view text, std::size_t position) {
    const std::size_t limit = position + reach;
    while (position < limit && line_end_at(text, position) == 0)
        ++position;
    return position;
}

bool starts_line(std::string_view text, std::size_t position) {
    return line_end_at(text, position - 1) == 1 || line_end_at(text, position - 2) == 2;
}

std::size_t start_of_line(std::string_view text, std::size_t position) {
    for (std::size_t steps = 0; steps < reach && !starts_line(text, position); ++steps)
        --position;
    return position;
}

bool has_letter(std::string_view text) {
    return count(chars::letter, text) > 0;
}

std::string gutter_words(std::string_view text, std::size_t position) {
    std::string letters;
    for (std::size_t index = start_of_line(text, position); index < position; ++index)
        if (is(chars::letter, text[index]))
            letters += text[index];
    return letters;
}

/// The length of the escaped `/`, `+` or `=` that the text starts with, or 0.
std::size_t escaped_digit(std::string_view rest) {
    for (const std::string_view escape : {"\\/", "\\u002B", "\\u002b", "\\u003D", "\\u003d"})
        if (rest.starts_with(escape))
            return escape.size();
    return 0;
}

} // namespace

run run_at(std::string_view text, std::size_t begin) {
    run found{.begin = begin, .end = begin};
    std::size_t escapes = 0; // The characters that escapes add.
    while (true) {
        found.end = skip(chars::base64, text, found.end);
        const std::size_t length =
            at(text, found.end) == '\\' ? escaped_digit(text.substr(found.end)) : 0;
        if (length == 0)
            break;
        found.end += length;
        escapes += length - 1;
    }
    if (const std::size_t padded = skip(chars::equals, text, found.end);
        found.end > begin && padded - found.end <= 2 && !is(chars::base64, at(text, padded)))
        found.end = padded;
    found.width = found.end - begin - escapes;
    return found;
}

std::optional<run> next_wide_run(std::string_view text, std::size_t position, std::size_t width) {
    const auto may_belong = [&](std::size_t index) {
        return is(chars::base64 | chars::equals, text[index]) || text[index] == '\\';
    };
    // Looks from the far end of each window, so most of an ordinary text is never read.
    while (position + width <= text.size()) {
        std::size_t start = position + width;
        while (start > position && may_belong(start - 1))
            --start;
        if (start > position) {
            position = start;
            continue;
        }
        while (position < text.size() && may_belong(position)) {
            const run found = run_at(text, position);
            if (found.width >= width)
                return found;
            const bool is_escape =
                text[position] == '\\' && is_among("nrt", at(text, position + 1));
            position = found.width > 0 ? found.end : position + (is_escape ? 2 : 1);
        }
    }
    return std::nullopt;
}

std::optional<line> line_after(std::string_view text, std::size_t position) {
    position = end_of_line(text, position);
    for (int tries = 0; tries <= max_blank_lines; ++tries) {
        if (position >= text.size() || line_end_at(text, position) == 0)
            break;
        const std::size_t begin = position + line_end_at(text, position);
        position = end_of_line(text, begin);
        if (const line found{begin, position}; has_letter(found.in(text)))
            return found;
    }
    return std::nullopt;
}

std::optional<line> line_before(std::string_view text, std::size_t position) {
    position = start_of_line(text, position);
    for (int tries = 0; tries <= max_blank_lines; ++tries) {
        if (position == 0 || !starts_line(text, position))
            break;
        const std::size_t end = position - (line_end_at(text, position - 1) == 1 ? 1 : 2);
        position = start_of_line(text, end);
        if (const line found{position, end}; has_letter(found.in(text)))
            return found;
    }
    return std::nullopt;
}

std::optional<run> last_run(std::string_view text, const line& within) {
    std::optional<run> last;
    const std::string_view up_to_end = text.substr(0, within.end);
    for (std::size_t position = within.begin; position < within.end;) {
        if (text[position] == '\\' && at(text, position + 1) == 't')
            position += 2;
        const run found = run_at(up_to_end, position);
        if (count(chars::alphanumeric, found.in(text)) > 0)
            last = found;
        position = found.width > 0 ? found.end : position + 1;
    }
    if (!last)
        return last;
    // What follows may close the string, or a log's record around it.
    const std::string_view rest = up_to_end.substr(last->end);
    if (rest.find_first_not_of(" \"'`,;+\\)]}$") != std::string_view::npos)
        return std::nullopt;
    if (last->begin == within.begin && text[last->begin] == '+' && last->width % 2 == 1)
        return run_at(up_to_end, last->begin + 1);
    return last;
}

bool shares_gutter(std::string_view text, std::size_t inner, std::size_t outer) {
    const std::string words = gutter_words(text, inner);
    return words.empty() || words == gutter_words(text, outer);
}

} // namespace belay::support::credentials
