#include "policy/approvals.hpp"

#include "analyze/surroundings.hpp"

namespace belay::shell_guard {
namespace {

bool names_one_file(const argument& word, const workspace_probe& workspace) {
    // Git expands quoted wildcards, and a leading colon, by itself.
    if (!word.is_literal() || word.text.empty() || has_any(word.text, "*?[\\") ||
        word.text.starts_with(':') || has('/' + word.text + '/', "/.git/") ||
        workspace.is_private(word.text))
        return false;
    const path_kind kind = workspace.kind_of(word.text);
    return kind == path_kind::file || kind == path_kind::absent;
}

bool removes_named_files(const part& command, const workspace_probe& workspace) {
    static const word_list removers("rm unlink");
    static const word_list git_verbs("rm restore checkout");
    static const word_list remove_options("-- -f -v -q -fv -vf --force --verbose --quiet");
    static const word_list restore_options(
        "-- -q --quiet -S -W -SW --staged --worktree --source=* --ours --theirs");
    if (command.words.size() < 2 || command.host != npos || command.wrapper != npos)
        return false;
    const std::string_view program = program_name(command.words[0].text);
    const bool is_git = program == "git" && git_verbs.covers(command.words[1].text);
    const word_list& options =
        is_git && command.words[1].text != "rm" ? restore_options : remove_options;
    const auto is_plain = [&](const argument& word) {
        return word.text.starts_with('-') ? word.is_literal() && options.covers(word.text)
                                          : names_one_file(word, workspace);
    };
    return (is_git || removers.covers(program)) &&
           std::all_of(command.words.begin() + (is_git ? 2 : 1), command.words.end(), is_plain);
}

bool is_subcommand(const argument& word) {
    return word.is_literal() && !word.text.empty() && word.text[0] >= 'a' && word.text[0] <= 'z' &&
           std::ranges::all_of(word.text, [](char letter) {
               return is_name_character(letter) || is_one_of(letter, "-:");
           });
}

/// How many words the prefix has; 0 if the command has none.
std::size_t prefix_length(const part& command) {
    static const word_list script_runners("run run-script exec dlx");
    const std::vector<argument>& words = command.words;
    const auto is_operand = [&](std::size_t at) {
        return at < words.size() && words[at].is_literal() && !words[at].text.starts_with('-');
    };
    if (command.prefix == prefix_form::none)
        return 0;
    if (command.prefix == prefix_form::script) {
        const std::size_t at = words.size() > 1 && words[1].text == "-m" ? 2 : 1;
        return is_operand(at) ? at + 1 : 0;
    }
    // A program with a known risk treats all operands alike, so the prefix has only its verbs.
    std::size_t length = 1 + command.verb_count;
    if (length == 1 && command.rating.level == risk::unknown && words.size() > 1 &&
        is_subcommand(words[1]))
        length = 2;
    if (length == 2 && script_runners.covers(words[1].text))
        return is_operand(2) ? 3 : 0;
    return command.needs_network && length == 1 ? 0 : length; // It could reach any server.
}

} // namespace

bool loses_only_named_files(const std::vector<part>& parts, const workspace_probe& workspace) {
    return std::ranges::all_of(parts, [&](const part& each) {
        const bool changes_folder = std::ranges::any_of(each.paths, [&](const named_path& path) {
            return path.as == meaning::folder &&
                   workspace.kind_of(path.text) != path_kind::workspace;
        });
        return !each.is_opaque && !changes_folder &&
               (each.rating.level != risk::destructive || removes_named_files(each, workspace));
    });
}

std::vector<std::string> approval_prefixes(const std::vector<part>& parts) {
    std::vector<std::string> prefixes;
    for (const part& each : parts) {
        if (each.rating.level == risk::read && !each.needs_network)
            continue;
        const std::size_t length = each.is_opaque || each.host != npos ? 0 : prefix_length(each);
        if (length == 0)
            return {};
        std::string prefix = each.words[0].text;
        for (const argument& word : std::span(each.words).subspan(1, length - 1))
            prefix.append(" ").append(word.text);
        if (std::ranges::find(prefixes, prefix) == prefixes.end())
            prefixes.push_back(std::move(prefix));
    }
    return prefixes;
}

} // namespace belay::shell_guard
