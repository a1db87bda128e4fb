#include "analyze/expander.hpp"

#include "analyze/surroundings.hpp"

#include <filesystem>
#include <utility>

namespace belay::shell_guard {
namespace {

constexpr std::size_t max_folder_steps = 4;

} // namespace

const expander::variable& expander::use(std::string_view name) {
    auto found = variables_.find(name);
    if (found == variables_.end()) {
        variable inherited{.holds = any_word};
        if (is_set_by_shell(name))
            inherited = {.holds = anything, .is_assigned = true};
        else if (!holds_operand(name))
            inherited.holds.may_start_with_dash = true;
        found = variables_.emplace(name, inherited).first;
    }
    found->second.is_used = true;
    return found->second;
}

void expander::assign(std::string_view name, shape value) {
    if (is_set_by_shell(name))
        return;
    variable& target = variables_[std::string(name)];
    const shape widened = target.is_assigned ? target.holds | value : value;
    is_stale_ |= target.is_used && (!target.is_assigned || widened != target.holds);
    target.holds = widened;
    target.is_assigned = true;
}

bool expander::is_numeric(std::string_view name) {
    const variable& found = use(name);
    return !found.is_assigned || !found.holds.may_be_text;
}

bool expander::is_numeric(const expansion& part, const outputs& earlier) {
    return part.from == origin::variable ? is_numeric(part.name)
                                         : !shape_of(part, earlier).may_be_text;
}

void expander::enter(const argument& folder) {
    if (is_folder_unknown_ || std::ranges::find(steps_, folder.text) != steps_.end())
        return;
    is_folder_unknown_ = !folder.is_literal() || folder.text.starts_with('~') ||
                         folder.text == "-" || steps_.size() == max_folder_steps;
    steps_.push_back(folder.text);
    is_stale_ |= has_dashed_name_.has_value();
    has_dashed_name_.reset();
}

bool expander::take_stale() {
    return std::exchange(is_stale_, false);
}

shape expander::shape_of(const expansion& part, const outputs& earlier) {
    switch (part.from) {
    case origin::variable:
        return use(part.name).holds;
    case origin::defaulted:
        return use(part.name).holds | any_word;
    case origin::output:
        return earlier.of(part.commands);
    case origin::number:
        return any_number;
    case origin::pipe:
        return any_word;
    default:
        return anything;
    }
}

/// For a glob that begins with a wildcard.
bool expander::may_match_dash(std::string_view glob) {
    if (is_folder_unknown_ || std::ranges::none_of(glob, is_name_character))
        return true;
    if (!has_dashed_name_) {
        // Any of the `cd` commands may have been skipped or have failed.
        std::vector<std::string> folders{"."};
        for (const std::string& step : steps_)
            for (std::size_t index = folders.size(); index-- > 0;)
                folders.push_back(std::filesystem::path(folders[index]) / step);
        has_dashed_name_ = std::ranges::any_of(folders, std::cref(probe_));
    }
    return *has_dashed_name_;
}

/// Takes the marks out of the text, and notes what they meant.
argument expander::finish(std::string_view marked, argument result, bool is_split) {
    const std::size_t last_bracket = marked.rfind(']');
    std::size_t first_wildcard = npos;
    for (std::size_t at = 0; at < marked.size(); ++at) {
        const char letter = unmarked(marked[at]);
        if (letter == mark::hole)
            result.known = std::min(result.known, result.text.size());
        if (letter != mark::wildcard)
            result.text += letter;
        else if (is_split && (marked[at + 1] != '[' || (last_bracket != npos && last_bracket > at)))
            first_wildcard = std::min(first_wildcard, result.text.size());
    }
    // A hole (an unknown expansion) may be empty, so the text after any leading holes may start the
    // word.
    const std::size_t lead = std::min(marked.find_first_not_of(mark::hole), marked.size());
    const std::string_view rest = marked.substr(lead);
    result.may_be_option = rest.starts_with(mark::dash_hole) || (lead > 0 && rest.starts_with('-'));
    if (first_wildcard != npos) {
        result.known = std::min(result.known, first_wildcard);
        result.holds = result.holds | any_path;
        result.may_split = true;
        result.may_be_option |= first_wildcard == lead && may_match_dash(result.text);
        result.may_add_options |= result.may_be_option;
    }
    return result;
}

void expander::expand(const word& source, const outputs& earlier, bool is_split,
                      std::vector<argument>& into) {
    if (std::ranges::none_of(source.text, mark::is_reserved)) {
        into.push_back({.text = source.text, .source = source.source});
        return;
    }
    argument common{.source = source.source};
    common.may_vanish = is_split && source.text.size() == source.expansions.size();
    std::string marked = source.text;
    std::size_t at = 0;
    for (const expansion& part : source.expansions) {
        const shape holds = shape_of(part, earlier);
        const bool splits = is_split && !part.quoted;
        at = marked.find(mark::hole, at);
        marked[at++] = holds.may_start_with_dash ? mark::dash_hole : mark::hole;
        common.holds = common.holds | holds;
        common.may_vanish &= splits;
        common.may_split |= splits && holds.may_have_spaces;
        common.may_add_options |= splits && holds.may_have_spaces &&
                                  (holds.may_hold_options || holds.may_start_with_dash);
    }
    if (!is_split || !is_one_of(mark::open, marked)) {
        into.push_back(finish(marked, std::move(common), is_split));
        return;
    }
    const std::vector<std::string> texts = expand_braces(marked);
    if (texts.empty())
        into.push_back(unknown_argument(anything, source.source));
    for (const std::string& text : texts)
        if (!text.empty())
            into.push_back(finish(text, common, true));
        else if (has_any(source.source, "'\""))
            into.push_back(unknown_argument(anything, source.source));
}

} // namespace belay::shell_guard
