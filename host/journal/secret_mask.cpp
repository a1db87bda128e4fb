#include "journal/secret_mask.hpp"

#include "support/json/json_text.hpp"
#include "support/secrets/credentials.hpp"
#include "support/text/text.hpp"

#include <algorithm>
#include <functional>

namespace belay::journal {
namespace {

// Local servers take dummy keys such as "x". Masking those would garble all text and protect
// nothing.
constexpr std::size_t shortest_secret = 4;

using credential_finder = std::function<support::secret_spans(std::string_view)>;

void mask_strings(json::value& value, const credential_finder& find) {
    if (json::string* text = value.if_string()) {
        if (support::secret_spans found = find(*text); !found.empty())
            *text = support::apply_masks(*text, std::move(found));
    } else if (json::object* fields = value.if_object()) {
        for (auto& field : *fields)
            if (field.key() != "opaque") // A provider's signatures must go back unchanged.
                mask_strings(field.value(), find);
    } else if (json::array* items = value.if_array()) {
        for (json::value& item : *items)
            mask_strings(item, find);
    }
}

void mask_fields(json::object& fields, std::initializer_list<std::string_view> keys,
                 const credential_finder& find) {
    for (const std::string_view key : keys)
        if (json::value* value = fields.if_contains(key))
            mask_strings(*value, find);
}

} // namespace

secret_mask::secret_mask(const std::map<std::string, std::string>& secrets) {
    for (const auto& [name, raw] : secrets) {
        const std::string value(support::trim(raw));
        if (value.size() < shortest_secret)
            continue;
        const std::string mask = "[secret:" + name + "]";
        secrets_.push_back({value, mask});

        // Tools often answer in JSON, where a quote or a newline in the value looks different.
        std::string quoted;
        support::append_json_string(quoted, value);
        if (quoted.size() != value.size() + 2)
            secrets_.push_back({quoted.substr(1, quoted.size() - 2), mask});
    }
    std::ranges::sort(secrets_, std::greater(), [](const secret& s) { return s.value.size(); });
}

std::string secret_mask::masked(std::string text) const {
    for (const auto& [value, mask] : secrets_) {
        std::string replaced;
        std::size_t copied = 0;
        for (auto found = text.find(value); found != text.npos; found = text.find(value, copied)) {
            replaced.append(text, copied, found - copied).append(mask);
            copied = found + value.size();
        }
        if (copied > 0)
            text = std::move(replaced.append(text, copied));
    }
    return text;
}

void secret_mask::apply(json::object& fields) const {
    for (auto& field : fields)
        apply(field.value());
}

void secret_mask::apply(json::value& value) const {
    if (secrets_.empty())
        return;
    if (json::string* text = value.if_string())
        *text = masked(std::string(*text));
    else if (json::object* fields = value.if_object())
        apply(*fields);
    else if (json::array* items = value.if_array())
        for (json::value& item : *items)
            apply(item);
}

std::string secret_mask::without_credentials(std::string text) const {
    return uses_finder_ ? support::mask_credentials(text) : std::move(text);
}

void secret_mask::mask_hook_answer(json::object& answer, std::string_view payload) const {
    if (!uses_finder_ || answer.empty())
        return;
    // Known secrets first, so that they get their own names and are masked whole.
    for (const std::string_view key : {"reason", "context", "note", "text", "output"})
        if (json::value* value = answer.if_contains(key))
            apply(*value);
    mask_fields(answer, {"reason", "context", "note"}, support::find_credentials);
    mask_fields(answer, {"text", "output"}, [payload](std::string_view text) {
        support::secret_spans found = support::find_credentials(text);
        std::erase_if(found, [&](const support::secret_span& span) {
            return payload.find(text.substr(span.begin, span.end - span.begin)) != payload.npos;
        });
        return found;
    });
}

void secret_mask::mask_event(event_type type, json::object& fields) const {
    if (!uses_finder_ || type == event_type::text_delta || type == event_type::thinking_delta)
        return;
    mask_fields(fields, {"error", "reason", "refusal"}, support::find_credentials);
    if (type == event_type::tool_progress)
        mask_fields(fields, {"text"}, support::find_credentials);
    mask_fields(fields, {"text", "tool_calls", "input", "output", "summary"},
                support::find_issued_credentials);
}

std::size_t secret_mask::undecided_tail(std::string_view text) const {
    std::size_t longest = 0;
    for (const secret& known : secrets_)
        for (auto size = std::min(text.size(), known.value.size() - 1); size > longest; --size)
            if (known.value.starts_with(text.substr(text.size() - size)))
                longest = size;
    return longest;
}

} // namespace belay::journal
