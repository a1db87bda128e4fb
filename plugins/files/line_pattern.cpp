#include "line_pattern.hpp"

#include <re2/filtered_re2.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <numeric>

namespace belay::files {
namespace {

constexpr int min_keyword_bytes = 2;
constexpr std::size_t max_keywords = 8;
constexpr std::size_t max_atoms = 256;

/// Setting this bit makes an ASCII letter lower case. It also confuses some other bytes, which
/// only lets a few more lines through to the expression.
constexpr unsigned char case_bit = 0x20;

using byte_vector = unsigned char __attribute__((vector_size(16)));

byte_vector load_case_folded(const char* text) {
    byte_vector bytes;
    std::memcpy(&bytes, text, sizeof bytes);
    return bytes | case_bit;
}

unsigned char folded(char byte) {
    return static_cast<unsigned char>(byte) | case_bit;
}

/// Whether the word's first, middle and last bytes fit at any of the 16 places from `text` on.
bool may_begin_within(const char* text, std::string_view word) {
    const std::size_t middle = word.size() / 2;
    const auto fits = (load_case_folded(text) == folded(word.front())) &
                      (load_case_folded(text + middle) == folded(word[middle])) &
                      (load_case_folded(text + word.size() - 1) == folded(word.back()));
    std::array<std::uint64_t, 2> halves;
    std::memcpy(halves.data(), &fits, sizeof fits);
    return (halves[0] | halves[1]) != 0;
}

std::size_t find_keyword(std::string_view text, std::string_view word) {
    for (std::size_t at = 0; at + word.size() <= text.size();) {
        while (at + word.size() + sizeof(byte_vector) <= text.size() &&
               !may_begin_within(text.data() + at, word))
            at += sizeof(byte_vector);
        const std::size_t end = std::min(at + sizeof(byte_vector), text.size() - word.size() + 1);
        for (; at < end; ++at)
            if (std::equal(word.begin(), word.end(), text.begin() + at,
                           [](char one, char other) { return folded(one) == folded(other); }))
                return at;
    }
    return std::string_view::npos;
}

/// Returns literal strings of which every match contains at least one. FilteredRE2 lists the
/// pattern's literals. The shortest are assumed present, and left out of the result, for as long as
/// those alone cannot produce a match.
std::vector<std::string> find_keywords(const std::string& expression, const RE2::Options& options) {
    re2::FilteredRE2 filter(min_keyword_bytes);
    int id = 0;
    if (!is_ascii(expression) || filter.Add(expression, options, &id) != RE2::NoError)
        return {};
    std::vector<std::string> atoms;
    filter.Compile(&atoms);
    std::vector<int> assumed_present;
    const auto is_enough = [&] {
        std::vector<int> possible;
        filter.AllPotentials(assumed_present, &possible);
        return !possible.empty();
    };
    if (atoms.size() > max_atoms || is_enough())
        return {};

    std::vector<int> order(atoms.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int atom) { return atoms[atom].size(); });
    std::vector<std::string> keywords;
    for (const int atom : order) {
        assumed_present.push_back(atom);
        if (is_enough()) {
            assumed_present.pop_back();
            keywords.push_back(atoms[atom]);
        }
    }
    if (keywords.size() > max_keywords || !std::ranges::all_of(keywords, is_ascii))
        return {};
    return keywords;
}

} // namespace

result<line_pattern> line_pattern::compile(const std::string& expression, bool ignore_case) {
    if (expression.find('\n') != std::string_view::npos)
        return fail("it holds a line break, and each line is searched alone");
    RE2::Options options;
    options.set_log_errors(false);
    options.set_case_sensitive(!ignore_case);
    options.set_never_nl(true);
    options.set_never_capture(true);
    if (const RE2 as_written(expression, options); !as_written.ok())
        return failure{as_written.error()};
    line_pattern compiled;
    compiled.expression_ = std::make_shared<const RE2>("(?m)" + expression, options);
    compiled.keywords_ = find_keywords(expression, options);
    return compiled;
}

std::optional<std::size_t> line_pattern::find(std::string_view line) const {
    re2::StringPiece match;
    if (!expression_->Match({line.data(), line.size()}, 0, line.size(), RE2::UNANCHORED, &match, 1))
        return std::nullopt;
    return match.data() - line.data();
}

bool line_pattern::may_match(std::string_view lines) const {
    if (keywords_.empty()) {
        // \A and \z refer to a single line, so a pattern with them cannot be tested on a block.
        const std::string& source = expression_->pattern();
        return source.find("\\A") != std::string_view::npos ||
               source.find("\\z") != std::string_view::npos ||
               RE2::PartialMatch({lines.data(), lines.size()}, *expression_);
    }
    for (const std::string& word : keywords_) {
        std::string_view rest = lines;
        for (std::size_t at = 0; (at = find_keyword(rest, word)) != std::string_view::npos;) {
            const std::size_t start = rest.rfind('\n', at) + 1;
            const std::size_t end = std::min(rest.find('\n', at), rest.size());
            if (start <= end && RE2::PartialMatch({rest.data() + start, end - start}, *expression_))
                return true;
            rest.remove_prefix(std::min(end + 1, rest.size()));
        }
    }
    return false;
}

} // namespace belay::files
