#include "analyze/outputs.hpp"

namespace belay::shell_guard {
namespace {

/// Whether the argument could put an option into what its command prints.
bool may_forge_output(const argument& word) {
    const std::string_view text = word.text;
    for (std::size_t at = 1; at < text.size(); ++at) {
        const bool is_escape = text[at - 1] == '\\' && !is_one_of(text[at], "nt.");
        if (is_escape ||
            (text[at] == '-' && !is_name_character(text[at - 1]) && text[at - 1] != '-') ||
            (at > 1 && text.substr(at).starts_with("--")))
            return true;
    }
    return word.holds.may_hold_options || has(text, "%c") || has(text, "implode");
}

} // namespace

printed output_of(printing kind, std::span<const argument> arguments) {
    if (kind == printing::anything || std::ranges::any_of(arguments, may_forge_output))
        return {};
    return {kind == printing::numbers ? shape{.may_have_spaces = true} : any_names,
            kind == printing::input};
}

void outputs::add(printed output, const command& source) {
    entries_.push_back(
        {output.passes_on ? of(source.feeders) | any_names : output.holds, source.feeders});
}

shape outputs::of(command_range commands) const {
    if (commands.empty() || commands.last > entries_.size())
        return anything;
    // The output is known only for a single pipeline, whose last stage is fed by all the others.
    const stage_output& last = entries_[commands.last - 1];
    const bool is_pipeline =
        commands.last - commands.first == 1 ||
        (last.feeders.first == commands.first && last.feeders.last == commands.last - 1);
    return is_pipeline ? last.holds : anything;
}

} // namespace belay::shell_guard
