#include "support/secrets/assignment.hpp"

#include <algorithm>

namespace belay::support::credentials {
namespace {

bool is_quote(char character) {
    return is_among("\"'`", character);
}

std::size_t end_of_bare_value(std::string_view text, const assignment& found) {
    const bool is_variable = found.is_variable();
    std::size_t end = found.begin;
    for (; end < text.size() && static_cast<unsigned char>(text[end]) > ' '; ++end) {
        const char here = text[end];
        const char next = at(text, end + 1);
        if ((here == '\\' && is_among("nr\"", next)) || (here == '<' && next == '/') ||
            (is_quote(here) && !is(chars::alphanumeric, next)))
            break;
        if (is_among("&;,", here)) {
            // A connection string's names have spaces: `;User Id=`.
            const unsigned name = here == ';' ? chars::word | chars::blank : chars::word;
            const char after_word = at(text, skip(name, text, end + 1));
            if (after_word == '=' || (!is_variable && after_word == ':') || is_quote(next) ||
                is(chars::blank, next) || is_line_end(next))
                break;
        }
    }
    // A bracket that the value did not open closes what is around it.
    if (!is_variable &&
        text.substr(found.begin, end - found.begin).find_first_of("([{") == std::string_view::npos)
        while (end > found.begin &&
               (is_among(")]}", text[end - 1]) || text.substr(end - 2, 2) == "):"))
            --end;
    return end;
}

/// As in `define('NAME', 'value')` and `getenv('NAME', 'default')`.
bool is_first_argument_of_setter(std::string_view text, std::size_t name) {
    while (is(chars::word | chars::dot, at(text, name - 1))) // As in 'db.password'.
        --name;
    if (!is_quote(at(text, name - 1)))
        return false;
    const auto calls = {"define(",    "define( ",     "env(",        "Env(",  "environ.get(",
                        "ENV.fetch(", "setProperty(", "setdefault(", ".put(", ".set(",
                        ".Set(",      "Header(",      "Header.Add("};
    return std::ranges::any_of(
        calls, [&](const char* call) { return text.substr(0, name - 1).ends_with(call); });
}

/// The length of the sign in `setName("value")`, `define('NAME', 'value')` or `NAME || 'value'`.
/// It is 0 for anything else.
std::size_t sign_before_literal(std::string_view text, const assignment& found, std::size_t sign) {
    const std::string_view two = text.substr(std::min(sign, text.size()), 2);
    std::size_t length = 0;
    if ((two.starts_with('(') && is_setter(found.name)) ||
        (two.starts_with(',') && is_first_argument_of_setter(text, found.name_begin)))
        length = 1;
    else if ((two == "||" || two == "??") && is_upper_snake(found.name))
        length = 2;
    return length > 0 && is_quote(at(text, skip(chars::blank, text, sign + length))) ? length : 0;
}

/// As in `NAME 'value'`, and Gradle's `storePassword 'value'`.
bool takes_quoted_value_after_space(std::string_view name) {
    return is_upper_snake(name) || (name.ends_with("Password") && is(chars::lower, name.front()));
}

} // namespace

std::optional<assignment> read_separator(std::string_view text, std::size_t begin,
                                         std::size_t end) {
    assignment found{.name_begin = begin, .name = text.substr(begin, end - begin)};
    const char before = at(text, begin - 1);
    std::size_t closed = end;
    if (is_quote(before))
        closed = std::min({text.find_first_not_of("\\\"']", end), end + 4, text.size()});
    else if (is_quote(at(text, end)) && before == '.')
        ++closed;
    else
        closed = skip_type(text, end);
    const std::size_t sign = skip(chars::blank, text, closed);
    const std::string_view two = text.substr(std::min(sign, text.size()), 2);

    if (two == ":=" || two == "=>" || two == "?=") {
        found.notation = notation::spaced;
        found.begin = sign + 2;
    } else if (two.starts_with('=') && two != "==") {
        found.notation = sign > closed ? notation::spaced : notation::tight;
        found.begin = sign + 1;
    } else if (two.starts_with(':') && two != "::") {
        // Skip a file name before a message, and a branch of `a ? "b" : "c"`.
        if (before == '/' || at(text, begin - 3) == '?')
            return std::nullopt;
        found.notation = notation::colon;
        found.begin = sign + 1;
    } else if (two.starts_with('>') && before == '<') {
        found.notation = notation::element;
        found.begin = sign + 1;
    } else if (const std::size_t length = sign_before_literal(text, found, sign); length > 0) {
        found.notation = notation::spaced;
        found.begin = sign + length;
    } else if (sign > end && closed == end &&
               (takes_value_after_space(text, begin, end) ||
                (is_quote(at(two, 0)) && takes_quoted_value_after_space(found.name)))) {
        found.notation = notation::option;
        found.begin = sign;
    } else {
        return std::nullopt;
    }
    if (found.notation != notation::tight || is_quote(at(text, found.begin + 1)))
        found.begin = skip(chars::blank, text, found.begin);
    return found;
}

void read_value(std::string_view text, assignment& found) {
    // In JSON that is inside JSON, the quotes are escaped.
    const bool is_escaped = at(text, found.begin) == '\\';
    const char quote = at(text, found.begin + (is_escaped ? 1 : 0));
    found.is_quoted = is_quote(quote) || found.notation == notation::element;
    if (!found.is_quoted) {
        found.end = end_of_bare_value(text, found);
        return;
    }
    const char closer = is_quote(quote) ? quote : '<';
    if (is_quote(quote))
        found.begin += is_escaped ? 2 : 1;
    if (closer == quote && at(text, found.begin) == quote &&
        at(text, found.begin + 1) == quote) // Triple quotes.
        found.begin += 2;
    for (found.end = found.begin; !is_line_end(at(text, found.end)); ++found.end) {
        const bool escapes = text[found.end] == '\\' && !is_line_end(at(text, found.end + 1));
        if (text[found.end] == closer || (is_escaped && escapes && text[found.end + 1] == closer))
            break;
        found.end += escapes ? 1 : 0;
    }
    // An unclosed tag is prose, and an unclosed quote may be the closing quote of an earlier
    // string.
    const bool is_closed =
        closer == '<' ? text.substr(found.end, 2) == "</" : !is_line_end(at(text, found.end));
    if (!is_closed && (closer == '<' || !is(chars::alphanumeric, at(text, found.begin))))
        found.end = found.begin;
}

} // namespace belay::support::credentials
