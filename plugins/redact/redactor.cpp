#include "redactor.hpp"

#include "support/secrets/scanning.hpp"
#include "support/text/text.hpp"

#include <re2/re2.h>

#include <algorithm>

namespace belay::redact {
namespace {

using namespace support::credentials;
using support::secret_spans;

/// `text` is a part of `whole`, from whose start spans are counted.
void find_matches(const RE2& pattern, std::string_view text, std::string_view whole,
                  secret_spans& found) {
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

/// Visits each line as a file may have held it. A tool may add a CR, or a prefix with a line number
/// or a path. A path can contain what looks like a line number, so the first few possible prefixes
/// are tried.
void for_each_source_line(std::string_view text, const auto& visit) {
    constexpr int max_prefixes = 8;
    static const RE2 line_number(R"(^ *\d+[\t:-]|:\d+:|-\d+-)");
    for (const std::string_view line : support::split_lines(text)) {
        re2::StringPiece rest(line.data(), line.size());
        visit(line);
        for (int tried = 0; tried < max_prefixes && RE2::FindAndConsume(&rest, line_number);
             ++tried)
            visit(std::string_view(rest.data(), rest.size()));
    }
}

std::string_view find_mask_in_text(std::string_view text) {
    for (const std::string_view opener : {"[redacted:", "[secret:"}) {
        for (std::size_t begin = text.find(opener); begin != std::string_view::npos;
             begin = text.find(opener, begin + 1)) {
            const std::size_t name = begin + opener.size();
            const std::size_t end = skip(chars::word, text, name);
            // In code, `data[secret:end]` is a slice and not a mask.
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
                                            const secret_lines& known) const {
    secret_spans found = support::find_credentials(text);
    if (!known.empty())
        for_each_source_line(text, [&](std::string_view line) {
            const std::size_t start = line.data() - text.data();
            if (const auto secret = known.find(line); secret != known.end())
                for (const support::secret_span& span : secret->second)
                    found.push_back({start + span.begin, start + span.end, span.kind});
        });
    return masked_with(text, std::move(found));
}

std::optional<std::string> redactor::masked_by_patterns(std::string_view text) const {
    return masked_with(text, {});
}

bool redactor::mask_by_patterns(json::value& value) const {
    bool changed = false;
    if (json::array* items = value.if_array()) {
        for (json::value& item : *items)
            changed = mask_by_patterns(item) || changed;
    } else if (json::object* members = value.if_object()) {
        for (auto& member : *members)
            changed = mask_by_patterns(member.value()) || changed;
    } else if (const auto text =
                   value.is_string() ? masked_by_patterns(value.get_string()) : std::nullopt) {
        value = *text;
        changed = true;
    }
    return changed;
}

std::optional<std::string> redactor::masked_with(std::string_view text, secret_spans found) const {
    for (const auto& pattern : patterns_) {
        find_matches(*pattern, text, text, found);
        if (pattern->pattern().find_first_of("^$") != std::string::npos)
            for_each_source_line(
                text, [&](std::string_view line) { find_matches(*pattern, line, text, found); });
    }
    if (found.empty())
        return std::nullopt;

    return support::apply_masks(text, std::move(found));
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
