#include "redactor.hpp"

#include "assignment.hpp"
#include "named_secrets.hpp"
#include "private_keys.hpp"
#include "support/text/text.hpp"
#include "tokens.hpp"

#include <re2/re2.h>

#include <algorithm>

namespace belay::redact {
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

/// A quick test, which spares most words the rest.
bool may_be_assigned(std::string_view text, std::size_t begin, std::size_t end) {
    const char next = at(text, end);
    if (next != ' ' && next != '\t')
        return is_among("=:\"'\\>?", next);
    // Only a few words take a value after nothing but a space.
    const std::string_view word = text.substr(begin, end - begin);
    return !is(chars::word, at(text, end + 1)) || word.ends_with("earer") ||
           takes_value_after_space(text, begin, end);
}

void find_in_words(std::string_view text, findings& found) {
    named_secret_finder named(text);
    for (std::size_t position = 0; position < text.size();) {
        if (!is(chars::word, text[position])) {
            ++position;
            continue;
        }
        const std::size_t end = skip(chars::word, text, position);
        const std::size_t begin = past_escape(text, position);
        position = end;

        std::optional<finding> one;
        if (end - begin >= shortest_token || (at(text, end) == '.' && end > begin))
            one = find_token(text, text[begin] == '-' ? begin + 1 : begin, end);
        if (one)
            position = std::max(position, one->end);
        else if (at(text, end) == ':' && text.substr(end, 3) == "://")
            one = find_in_url(text, end + 3);
        else if (end - begin >= 3 && may_be_assigned(text, begin, end))
            one = named.after_word(begin, end);
        if (!one && at(text, begin) == '-')
            one = find_in_client_option(text, begin);
        if (one)
            found.push_back(*one);
    }
}

/// `text` is a part of `whole`, from whose start findings are counted.
void find_matches(const RE2& pattern, std::string_view text, std::string_view whole,
                  findings& found) {
    const auto named = pattern.NamedCapturingGroups().find("secret");
    const int group = named == pattern.NamedCapturingGroups().end() ? 0 : named->second;
    std::vector<re2::StringPiece> groups(group + 1);
    const auto offset = [&](const char* inside) -> std::size_t { return inside - whole.data(); };
    for (std::size_t position = 0;
         position < text.size() && pattern.Match({text.data(), text.size()}, position, text.size(),
                                                 RE2::UNANCHORED, groups.data(), group + 1);
         position = std::max<std::size_t>(position + 1, groups[0].end() - text.data())) {
        if (const re2::StringPiece secret = groups[group]; !secret.empty())
            found.push_back(
                {offset(secret.data()), offset(secret.data()) + secret.size(), "custom"});
    }
}

/// A pattern is written for a file's lines, but a tool may show them with a CR, and behind a line's
/// number or a path. A path can hold what looks like such a number, so the first few are tried.
void find_anchored_matches(const RE2& pattern, std::string_view text, findings& found) {
    constexpr int max_prefixes = 8;
    static const RE2 line_number(R"(^ *\d+[\t:-]|:\d+:|-\d+-)");
    for (const std::string_view line : support::split_lines(text)) {
        re2::StringPiece rest(line.data(), line.size());
        find_matches(pattern, line, text, found);
        for (int tried = 0; tried < max_prefixes && RE2::FindAndConsume(&rest, line_number);
             ++tried)
            find_matches(pattern, {rest.data(), rest.size()}, text, found);
    }
}

/// One mask for each line of the secret.
void append_masks(std::string& out, std::string_view secret, std::string_view kind) {
    for (auto next = secret.begin(); next != secret.end();) {
        if (is_line_end(*next)) {
            out += *next++;
        } else {
            out.append("[redacted:").append(kind).append("]");
            next = std::find_if(next, secret.end(), is_line_end);
        }
    }
}

std::string_view find_mask_in_text(std::string_view text) {
    for (const std::string_view opener : {"[redacted:", "[secret:"}) {
        for (std::size_t begin = text.find(opener); begin != std::string_view::npos;
             begin = text.find(opener, begin + 1)) {
            const std::size_t name = begin + opener.size();
            const std::size_t end = skip(chars::word, text, name);
            const bool is_slice = opener == "[secret:" &&
                                  is(chars::identifier, at(text, begin - 1)) &&
                                  count(chars::upper, text.substr(name, end - name)) == 0;
            if (end > name && at(text, end) == ']' && !is_slice)
                return text.substr(begin, end + 1 - begin);
        }
    }
    return {};
}

} // namespace

result<redactor> redactor::with_patterns(std::span<const std::string> patterns) {
    redactor made;
    for (const std::string& expression : patterns) {
        const auto pattern = std::make_shared<const RE2>("(?m)" + expression, RE2::Quiet);
        // The expression is not quoted, as it may be the very secret.
        if (!pattern->ok())
            return fail("patterns[{}] is not a valid RE2 expression: {}", made.patterns_.size(),
                        pattern->error().substr(0, pattern->error().find(": ")));
        made.patterns_.push_back(pattern);
    }
    return made;
}

std::optional<std::string> redactor::masked(std::string_view text,
                                            std::span<const std::string> known) const {
    findings found;
    find_private_keys(text, found);
    for (const std::string& line : known)
        for (std::size_t begin = text.find(line); begin != std::string_view::npos;
             begin = text.find(line, begin + 1))
            found.push_back({begin, begin + line.size(), private_key_kind});
    find_in_words(text, found);
    for (const auto& pattern : patterns_) {
        find_matches(*pattern, text, text, found);
        if (pattern->pattern().find_first_of("^$") != std::string::npos)
            find_anchored_matches(*pattern, text, found);
    }
    if (found.empty())
        return std::nullopt;

    // Findings that overlap become one, with the kind of the first.
    std::ranges::sort(found, {}, [](const finding& one) { return std::pair(one.begin, one.kind); });
    std::string out;
    out.reserve(text.size());
    std::size_t done = 0;
    for (auto next = found.begin(); next != found.end();) {
        finding whole = *next;
        for (++next; next != found.end() && next->begin < whole.end; ++next)
            whole.end = std::max(whole.end, next->end);
        out += text.substr(done, whole.begin - done);
        append_masks(out, text.substr(whole.begin, whole.end - whole.begin), whole.kind);
        done = whole.end;
    }
    out += text.substr(done);
    return out;
}

std::vector<std::string> key_lines(std::string_view text) {
    findings found;
    find_private_keys(text, found);
    std::vector<std::string> lines;
    for (const finding& line : found)
        if (line.end - line.begin >= 4)
            lines.emplace_back(text.substr(line.begin, line.end - line.begin));
    return lines;
}

std::string_view find_mask(const json::value& value) {
    if (const json::string* text = value.if_string())
        return find_mask_in_text(*text);
    if (const json::array* items = value.if_array())
        for (const json::value& item : *items)
            if (const std::string_view mask = find_mask(item); !mask.empty())
                return mask;
    if (const json::object* members = value.if_object())
        for (const auto& member : *members)
            if (const std::string_view mask = find_mask(member.value()); !mask.empty())
                return mask;
    return {};
}

} // namespace belay::redact
