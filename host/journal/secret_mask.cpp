#include "journal/secret_mask.hpp"

#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <algorithm>

namespace belay::journal {
namespace {

// Local servers take dummy keys such as "x". Masking those would shred all text and hide nothing.
constexpr std::size_t shortest_secret = 4;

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

std::size_t secret_mask::undecided_tail(std::string_view text) const {
    std::size_t longest = 0;
    for (const secret& known : secrets_)
        for (auto size = std::min(text.size(), known.value.size() - 1); size > longest; --size)
            if (known.value.starts_with(text.substr(text.size() - size)))
                longest = size;
    return longest;
}

} // namespace belay::journal
