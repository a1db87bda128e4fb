#include "policy/patterns.hpp"

#include "analyze/surroundings.hpp"

namespace belay::shell_guard {
namespace {

std::string_view base_name(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

bool is_option(std::string_view text) {
    return text.size() > 1 && text[0] == '-';
}

bool is_cluster(std::string_view text) {
    return is_option(text) && text[1] != '-';
}

match compare(const argument& word, std::string_view wanted) {
    if (fits(word.text, wanted))
        return match::yes;
    return word.may_fit(wanted) ? match::maybe : match::no;
}

/// `--force` is also found as `--force=x` and `--forc`, and `-rf` as `-fr` and `-f -r`.
match find_option(std::span<const argument> words, std::string_view wanted) {
    match found = match::no;
    std::string letters;
    for (const argument& word : words) {
        const std::string_view name = std::string_view(word.text).substr(0, word.text.find('='));
        if (fits(word.text, wanted) || fits(name, wanted))
            return match::yes;
        const bool is_short_for =
            name.size() > 2 && name.starts_with("--") && wanted.starts_with(name);
        if (is_short_for || word.may_be_option || word.may_add_options ||
            (is_option(word.text) && word.may_fit(wanted)))
            found = match::maybe;
        if (is_cluster(word.text))
            letters += word.text;
    }
    const auto is_given = [&](char letter) { return is_one_of(letter, letters); };
    return is_cluster(wanted) && std::ranges::all_of(wanted, is_given) ? match::yes : found;
}

/// Whether the wanted words begin the command's operands. They may name options' values too.
match find_operands(std::span<const argument> words, std::span<const role> roles,
                    std::span<const std::string_view> wanted) {
    // How surely the words so far have given the first N wanted ones.
    std::vector<match> reached(wanted.size() + 1, match::no);
    reached[0] = match::yes;
    for (std::size_t at = 0; at < words.size(); ++at) {
        const argument& word = words[at];
        for (std::size_t count = wanted.size(); count-- > 0;) {
            const match here = reached[count];
            const bool is_gap = wanted[count] == "*";
            const match step =
                is_option(word.text) && !is_gap ? match::no : compare(word, wanted[count]);
            reached[count + 1] = std::max(reached[count + 1], std::min(here, step));
            if (word.may_split && step != match::no)
                reached.back() = std::max(reached.back(), std::min(here, match::maybe));
            if (roles[at] == role::operand && !is_gap && (count == 0 || wanted[count - 1] != "*"))
                reached[count] = std::min(here, word.may_vanish ? match::maybe : match::no);
        }
    }
    return reached.back();
}

} // namespace

result<pattern> pattern::parse(std::string_view text) {
    const script parsed = parse_script(text);
    if (parsed.error)
        return fail("it cannot be parsed: {}", *parsed.error);
    if (parsed.commands.size() != 1 || parsed.commands[0].words.empty() ||
        !parsed.commands[0].assignments.empty() || !parsed.commands[0].redirections.empty())
        return fail("it must be one program with its arguments, such as \"git push *\"");
    pattern result;
    result.text_ = text;
    for (const word& each : parsed.commands[0].words) {
        if (!each.expansions.empty())
            return fail("it cannot expand {}; write * for any text", each.source);
        if (each.text.ends_with(":\2*"))
            return fail("write a space, not a colon, before the last *; or quote {}", each.source);
        std::string& added = result.words_.emplace_back(each.text);
        std::erase(added, mark::wildcard);
        std::ranges::transform(added, added.begin(), unmarked);
    }
    return result;
}

bool pattern::spells_out(std::string_view word) const {
    return std::ranges::find(words_, word) != words_.end();
}

bool pattern::permits(std::span<const argument> words, std::span<const role> roles) const {
    if (!words[0].is_literal() || !fits(program_name(words[0].text), program_name(words_[0])))
        return false;
    // Whether the words so far can have given the pattern's first N.
    std::vector<bool> reached(words_.size() + 1);
    const auto pass_stars = [&] {
        for (std::size_t count = 1; count < words_.size(); ++count)
            if (reached[count] && words_[count] == "*")
                reached[count + 1] = true;
    };
    reached[1] = true;
    for (std::size_t at = 1; at < words.size(); ++at) {
        pass_stars();
        const argument& word = words[at];
        std::vector<bool> next(reached.size());
        for (std::size_t count = 1; count < words_.size(); ++count) {
            if (!reached[count])
                continue;
            if (words_[count] == "*" || (roles[at - 1] == role::global && word.is_literal()))
                next[count] = true;
            if (word.is_literal() && fits(word.text, words_[count]))
                next[count + 1] = true;
        }
        reached = std::move(next);
    }
    pass_stars();
    return reached.back() || text_ == "*";
}

match pattern::matches_loosely(std::span<const argument> words, std::span<const role> roles) const {
    if (!words[0].is_literal())
        return match::maybe;
    if (!fits(base_name(words[0].text), base_name(words_[0])))
        return match::no;
    match found = match::yes;
    std::vector<std::string_view> operands;
    for (const std::string& wanted : std::span(words_).subspan(1)) {
        if (is_option(wanted))
            found = std::min(found, find_option(words.subspan(1), wanted));
        else
            operands.push_back(wanted);
    }
    while (!operands.empty() && operands.back() == "*")
        operands.pop_back();
    match best = find_operands(words.subspan(1), roles, operands);
    // A `*` may stand for no word at all.
    if (std::erase(operands, "*") > 0)
        best = std::max(best, find_operands(words.subspan(1), roles, operands));
    return std::min(found, best);
}

} // namespace belay::shell_guard
