#include "support/secrets/long_values.hpp"

#include "support/secrets/values.hpp"
#include "support/text/ascii.hpp"

namespace belay::support::credentials {
namespace {

constexpr std::size_t max_prefix_bytes = 300;
constexpr std::size_t max_passphrase_bytes = 200;

/// Each word has a space on both sides.
constexpr std::string_view prose_words =
    " a an and are as be by can cannot denied does failed field for from has if in invalid is "
    "must no not of on or required should that the this to use used was when will with your ";
constexpr std::string_view command_words =
    " bash bundle cargo docker go java make mysql node npm npx pg_dump psql pytest python python3 "
    "rails rake sh sudo terraform yarn ";

bool is_listed_word(std::string_view list, std::string_view word) {
    return contains(list, ' ' + lower_case(word) + ' ');
}

/// Whether only indentation, a dotted prefix or a tool's line number comes before the name.
bool starts_its_line(std::string_view text, std::size_t name) {
    std::string_view before = line_up_to(text, name, max_prefix_bytes);
    before = before.substr(0, before.find_last_not_of(" \t") + 1);
    return before.find_first_of(" =(\"'") == std::string_view::npos &&
           (has_only(chars::digit, before) || is_among(":-+.", before.back()));
}

/// `model` is the line number, path or diff sign that starts an earlier line. Returns the length of
/// the corresponding prefix of `line`.
std::optional<std::size_t> length_of_same_prefix(std::string_view line, std::string_view model) {
    constexpr std::string_view signs = ":-+ ";
    std::size_t length = 0;
    for (std::size_t index = 0; index < model.size();) {
        const char given = at(line, length);
        if (is(chars::digit, model[index]) && is(chars::digit, given)) {
            index = skip(chars::digit, model, index);
            length = skip(chars::digit, line, length);
        } else if (given == model[index] ||
                   (is_among(signs, given) && is_among(signs, model[index]))) {
            ++index;
            ++length;
        } else {
            return std::nullopt;
        }
    }
    return length;
}

} // namespace

bool extend_over_words(std::string_view text, assignment& found) {
    const bool is_yaml =
        found.notation == notation::colon && name_ends_with(found.name, "password");
    if (found.is_quoted || at(text, found.end) != ' ' || found.begin == found.end ||
        (!found.is_variable() && !is_yaml) || !starts_its_line(text, found.name_begin))
        return false;
    std::string_view value = text.substr(found.begin, max_passphrase_bytes);
    value = value.substr(0, std::min(value.find_first_of("\r\n"), value.find(" #")));
    value = value.substr(0, value.find_last_not_of(" \t") + 1);
    if (value.size() <= found.end - found.begin || contains(value, " -") ||
        value.find_first_of("=/\\|&;:,.$<>()[]{}\"'`") != std::string_view::npos)
        return false;

    std::size_t words = 0;
    for (std::size_t start = 0; start < value.size(); ++words) {
        const std::string_view word = value.substr(start, value.find(' ', start) - start);
        if (is_yaml ? is_listed_word(prose_words, word)
                    : words == 1 && is_listed_word(command_words, word))
            return false;
        start = skip(chars::blank, value, start + word.size());
    }
    // `NAME=value program` has two words, and so do many error messages.
    if (words < 3 && count(chars::digit, value.substr(value.rfind(' ') + 1)) == 0)
        return false;
    if (is_yaml && mentions_secret(value))
        return false;
    // Only its start was judged, and all of it is masked.
    std::size_t end = found.begin + value.size();
    while (end < text.size() && !is_line_end(text[end]) && text.substr(end, 2) != " #")
        ++end;
    found.end = text.find_last_not_of(" \t", end - 1) + 1;
    return true;
}

std::optional<std::size_t> find_in_block(std::string_view text, const assignment& found,
                                         std::string_view kind, secret_spans& spans) {
    const std::string_view header = found.value(text);
    if (found.notation != notation::colon || found.is_quoted || !is_among("|>", at(header, 0)) ||
        !has_only(chars::plus | chars::hyphen | chars::digit, header.substr(1)) ||
        !is_line_end(at(text, skip(chars::blank, text, found.end))))
        return std::nullopt;
    std::string_view before = line_up_to(text, found.name_begin, max_prefix_bytes);
    if (before.ends_with('.')) // As in `db.password`.
        before = before.substr(0, before.find_last_of(" \t:") + 1);
    const std::string_view prefix = before.substr(0, before.find_last_not_of(' ') + 1);
    const std::size_t indent = before.size() - prefix.size();

    std::size_t end = found.end;
    while ((end = text.find('\n', end)) != std::string_view::npos) {
        std::string_view line = text.substr(end + 1, text.find('\n', end + 1) - end - 1);
        line = line.substr(0, line.find_last_not_of(" \r") + 1);
        const auto margin = length_of_same_prefix(line, prefix);
        const std::size_t start = margin ? line.find_first_not_of(' ', *margin) : 0;
        if (start != std::string_view::npos) {
            const std::string_view content = line.substr(start);
            // A PEM key is left to the private key finder, which goes by its BEGIN and END lines.
            if (!margin || start - *margin <= indent || content.starts_with("-----"))
                return end;
            if (!is_placeholder(content))
                spans.push_back({end + 1 + start, end + 1 + line.size(), kind});
        }
        end += 1 + line.size();
    }
    return text.size();
}

std::size_t find_in_cookies(std::string_view text, std::size_t position, secret_spans& spans) {
    constexpr std::size_t shortest_session_id = 12;
    while (true) {
        const std::size_t sign = skip(chars::word | chars::dot, text, position);
        if (sign == position || (at(text, sign) != '=' && at(text, sign) != ';'))
            return position;
        std::size_t end = sign;
        while (!ends_argument(at(text, end)) && text[end] != ';')
            ++end;
        const std::string_view value = text.substr(sign, end - sign).substr(end > sign ? 1 : 0);
        if (value.size() >= shortest_session_id && fits_secrecy(value, secrecy::if_opaque) &&
            !is_placeholder(value) &&
            lower_case(text.substr(position, sign - position)) != "domain")
            spans.push_back({sign + 1, end, "token"});
        if (at(text, end) != ';')
            return end;
        position = skip(chars::blank, text, end + 1);
    }
}

} // namespace belay::support::credentials
