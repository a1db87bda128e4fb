#include "similar_names.hpp"

#include "support/text/ascii.hpp"

#include <boost/nowide/utf/convert.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <vector>

namespace belay::files {
namespace {

template <class Unit>
std::basic_string<Unit> decode(std::string_view text) {
    return boost::nowide::utf::convert_string<Unit>(text.data(), text.data() + text.size());
}

/// Accents, the voicing marks of kana, and the vowels and final consonants of Hangul.
bool joins_previous(char32_t point) {
    return (point >= 0x300 && point <= 0x36F) || point == 0x3099 || point == 0x309A ||
           (point >= 0x1161 && point <= 0x11FF);
}

std::vector<std::u32string> letters_of(std::string_view name) {
    std::vector<std::u32string> letters;
    for (const char32_t point : decode<char32_t>(name)) {
        if (letters.empty() || !joins_previous(point))
            letters.emplace_back();
        letters.back() += point;
    }
    return letters;
}

bool may_compose_to(const std::u32string& parts, const std::u32string& whole) {
    return parts.size() > 1 && whole.size() == 1 && whole.front() > 0x7F;
}

} // namespace

bool is_near_miss(std::string_view name, std::string_view other_name) {
    const std::string one = support::lower_case(name);
    const std::string other = support::lower_case(other_name);
    const auto [left, right] = std::ranges::mismatch(one, other);
    const auto [left_end, right_end] = std::mismatch(one.rbegin(), std::reverse_iterator(left),
                                                     other.rbegin(), std::reverse_iterator(right));
    return (left_end.base() - left <= 2 && right_end.base() - right <= 2) ||
           std::filesystem::path(one).stem() == std::filesystem::path(other).stem();
}

bool differs_in_composition(std::string_view name, std::string_view other_name) {
    const auto is_same_letter = [](const std::u32string& one, const std::u32string& other) {
        return one == other || may_compose_to(one, other) || may_compose_to(other, one);
    };
    return name != other_name &&
           std::ranges::equal(letters_of(name), letters_of(other_name), is_same_letter);
}

std::string spell_out(std::string_view name) {
    std::string spelt = "\"";
    for (const char16_t unit : decode<char16_t>(name)) {
        if (unit >= ' ' && unit < 0x7F && unit != '"' && unit != '\\')
            spelt += static_cast<char>(unit);
        else
            spelt += fmt::format("\\u{:04x}", static_cast<unsigned>(unit));
    }
    return spelt + '"';
}

} // namespace belay::files
