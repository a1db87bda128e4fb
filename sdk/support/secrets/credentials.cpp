#include "support/secrets/credentials.hpp"

#include "support/secrets/assignment.hpp"
#include "support/secrets/named_secrets.hpp"
#include "support/secrets/positional.hpp"
#include "support/secrets/private_keys.hpp"
#include "support/secrets/tokens.hpp"

#include <algorithm>

namespace belay::support::credentials {
namespace {

/// Where the word really starts: after the letter of a `\n`, or the digits of a `%3D`.
std::size_t past_escape(std::string_view text, std::size_t begin) {
    const char before = at(text, begin - 1);
    if (before == '\\' && is_among("nrt", text[begin]))
        return begin + 1;
    if (before == '%' && is(chars::digit, text[begin]) && is(chars::hex, at(text, begin + 1)))
        return begin + 2;
    return begin;
}

/// A quick filter that rules out most words.
bool may_be_assigned(std::string_view text, std::size_t begin, std::size_t end) {
    const char next = at(text, end);
    const std::string_view word = text.substr(begin, end - begin);
    if (skip_type(text, end) > end)
        return true;
    if (next != ' ' && next != '\t')
        return is_among("=:\"'\\>?", next) || (next == '(' && is_setter(word));
    // Only a few words take a value after nothing but a space.
    return !is(chars::word, at(text, end + 1)) || word.ends_with("earer") ||
           takes_value_after_space(text, begin, end);
}

std::optional<secret_span> token_at(std::string_view text, std::size_t begin, std::size_t end) {
    if (end - begin < shortest_token && (at(text, end) != '.' || end <= begin))
        return std::nullopt;
    return find_token(text, text[begin] == '-' ? begin + 1 : begin, end);
}

void find_in_words(std::string_view text, bool only_tokens, secret_spans& found) {
    named_secret_finder named(text, found);
    for (std::size_t position = 0; position < text.size();) {
        if (!is(chars::word, text[position])) {
            ++position;
            continue;
        }
        const std::size_t end = skip(chars::word, text, position);
        const std::size_t begin = past_escape(text, position);
        position = end;

        if (const auto token = token_at(text, begin, end)) {
            found.push_back(*token);
            position = std::max(position, token->end);
            continue;
        }
        if (only_tokens)
            continue;
        const bool is_scheme = at(text, end) == ':' && text.substr(end, 3) == "://";
        if (const auto placed =
                is_scheme ? find_in_url(text, end + 3) : find_by_position(text, begin, end))
            found.push_back(*placed);
        else if (!is_scheme && end - begin >= 3 && may_be_assigned(text, begin, end))
            named.after_word(begin, end);
    }
}

void append_masks(std::string& out, std::string_view secret, std::string_view mask) {
    for (auto next = secret.begin(); next != secret.end();) {
        if (is_line_end(*next)) {
            out += *next++;
        } else {
            out += mask;
            next = std::find_if(next, secret.end(), is_line_end);
        }
    }
}

} // namespace
} // namespace belay::support::credentials

namespace belay::support {

secret_spans find_credentials(std::string_view text) {
    secret_spans found;
    credentials::find_private_keys(text, found);
    credentials::find_in_words(text, false, found);
    credentials::find_chpasswd_input(text, found);
    credentials::find_pgpass_lines(text, found);
    return found;
}

secret_spans find_issued_credentials(std::string_view text) {
    secret_spans found;
    if (credentials::contains(text, "PRIVATE KEY"))
        credentials::find_private_keys(text, found);
    credentials::find_in_words(text, true, found);
    return found;
}

std::string apply_masks(std::string_view text, secret_spans spans, std::string_view mask) {
    // A mask that split a character would leave the text invalid.
    const auto splits = [&](std::size_t place) {
        return place > 0 && place < text.size() && (text[place] & 0xC0) == 0x80;
    };
    for (secret_span& span : spans) {
        for (int moved = 0; moved < 3 && splits(span.begin); ++moved)
            --span.begin;
        for (int moved = 0; moved < 3 && splits(span.end); ++moved)
            ++span.end;
    }
    // Spans that overlap become one, with the kind of the first.
    std::ranges::sort(spans, {},
                      [](const secret_span& one) { return std::pair(one.begin, one.kind); });
    std::string out;
    out.reserve(text.size());
    std::string label(mask);
    std::size_t done = 0;
    for (auto next = spans.begin(); next != spans.end();) {
        secret_span whole = *next;
        for (++next; next != spans.end() && next->begin < whole.end; ++next)
            whole.end = std::max(whole.end, next->end);
        if (mask.empty())
            label.assign("[redacted:").append(whole.kind).append("]");
        out += text.substr(done, whole.begin - done);
        credentials::append_masks(out, text.substr(whole.begin, whole.end - whole.begin), label);
        done = whole.end;
    }
    out += text.substr(done);
    return out;
}

bool is_credential_name(std::string_view name) {
    return credentials::rate_name(name).secrecy != credentials::secrecy::none;
}

} // namespace belay::support
