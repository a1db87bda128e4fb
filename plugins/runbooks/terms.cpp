#include "terms.hpp"

#include <boost/nowide/convert.hpp>

#include <algorithm>
#include <array>
#include <set>
#include <vector>

namespace belay::runbooks {
namespace {

enum class script { none, cyrillic, unspaced, other };

script script_of(wchar_t letter) {
    const auto within = [letter](wchar_t low, wchar_t high) {
        return letter >= low && letter <= high;
    };
    if (within(0x400, 0x4FF))
        return script::cyrillic;
    if (within(0x3040, 0x9FFF) || within(0xAC00, 0xD7AF) || within(0xF900, 0xFAFF) ||
        within(0x20000, 0x323AF)) // Kana, Han, and Hangul, whose particles join their words.
        return script::unspaced;
    if (within('0', '9') || within('a', 'z') || within(0xC0, 0x1FFF))
        return script::other;
    return script::none;
}

/// Lower case for ASCII and Cyrillic; FTS5 folds the rest. Ё and Й lose their marks.
wchar_t fold(wchar_t letter) {
    if (letter >= L'！' && letter <= L'～')
        letter -= L'！' - '!';
    if ((letter >= 'A' && letter <= 'Z') || (letter >= L'А' && letter <= L'Я'))
        letter += 'a' - 'A';
    if (letter == L'Ё' || letter == L'ё')
        return L'е';
    return letter == L'й' ? L'и' : letter;
}

struct word {
    script kind;
    std::wstring letters;
};

std::vector<word> words_of(std::string_view text) {
    std::vector<word> words;
    script previous = script::none;
    for (const wchar_t raw : boost::nowide::widen(text.data(), text.size())) {
        if (raw >= 0x300 && raw <= 0x36F) // Combining marks.
            continue;
        const wchar_t letter = fold(raw);
        const script kind = script_of(letter);
        if (kind != script::none && kind != previous)
            words.push_back({kind, {}});
        if (kind != script::none)
            words.back().letters += letter;
        previous = kind;
    }
    return words;
}

/// Strips endings until none is left. One pass would separate the forms of a word whose stem looks
/// like an ending itself: "система" and "систем", "лимита" and "лимит".
std::wstring russian_stem(std::wstring stem) {
    constexpr std::size_t min_letters = 3;
    static constexpr auto endings = std::to_array<std::wstring_view>(
        {L"лась", L"лись", L"лось", L"тесь", L"ся", L"ам", L"ям", L"ом", L"ем", L"им",
         L"ым",   L"ах",   L"ях",   L"их",   L"ых", L"ов", L"ев", L"ог", L"ег", L"ет",
         L"ит",   L"ут",   L"ют",   L"ат",   L"ят", L"ал", L"ял", L"ил", L"ен", L"а",
         L"е",    L"и",    L"о",    L"у",    L"ы",  L"ь",  L"ю",  L"я"});
    const auto can_go = [&](std::wstring_view ending) {
        return stem.size() >= min_letters + ending.size() && stem.ends_with(ending);
    };
    for (auto ending = endings.begin();
         (ending = std::ranges::find_if(endings, can_go)) != endings.end();)
        stem.resize(stem.size() - ending->size());
    // Drop a fleeting vowel: "ошибок" and "ошибка", "узел" and "узла".
    if (std::ranges::any_of(std::array{L"ок", L"ек", L"ел", L"ец"}, [&](const wchar_t* end) {
            return stem.size() > 3 && stem.ends_with(end);
        }))
        stem.erase(stem.size() - 2, 1);
    return stem;
}

std::string terms_of(const word& item) {
    if (item.kind == script::cyrillic)
        return boost::nowide::narrow(russian_stem(item.letters));
    if (item.kind == script::other)
        return boost::nowide::narrow(item.letters);
    std::wstring spaced;
    for (const wchar_t letter : item.letters)
        spaced.append(spaced.empty() ? L"" : L" ") += letter;
    return boost::nowide::narrow(spaced);
}

/// In a small folder, words such as "the" are rare enough to dominate the ranking.
bool is_stop_word(const word& item) {
    constexpr std::wstring_view stop_words =
        L" a an and are can do does for how i in is it my of on or the to what when why with "
        L"в и как на по почему с что ";
    return stop_words.find(L' ' + item.letters + L' ') != std::wstring_view::npos;
}

} // namespace

std::string index_terms(std::string_view text) {
    std::string terms;
    for (const word& item : words_of(text))
        terms.append(terms.empty() ? "" : " ").append(terms_of(item));
    return terms;
}

std::string match_expression(std::string_view query) {
    const std::vector<word> words = words_of(query);
    if (words.empty())
        return {};
    // The whole query is a phrase too, so that sections with those exact words rank higher.
    std::set<std::string> phrases{index_terms(query)};
    for (const word& item : words) {
        if (item.kind == script::unspaced && item.letters.size() > 2) {
            // Such text has no word boundaries, and most words have two characters, so search for
            // each pair.
            for (std::size_t at = 0; at + 1 < item.letters.size(); ++at)
                phrases.insert(terms_of({item.kind, item.letters.substr(at, 2)}));
        } else if (!is_stop_word(item)) {
            phrases.insert(terms_of(item));
        }
    }
    std::string expression;
    for (const std::string& phrase : phrases)
        expression.append(expression.empty() ? "\"" : " OR \"").append(phrase).append("\"");
    return expression;
}

} // namespace belay::runbooks
