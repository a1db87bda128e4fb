// What the guard knows of programs. docs/shell-guard.md describes the JSON that these come from.
#pragma once

#include "parse/characters.hpp"

#include "support/result.hpp"

#include <belay/json.hpp>
#include <belay/risk.hpp>

#include <deque>
#include <memory>
#include <mutex>
#include <unordered_map>

namespace belay::shell_guard {

/// How a program interprets an argument.
enum class meaning {
    data,
    text,     ///< Never a file's name.
    input,    ///< A file whose content is shown.
    output,   ///< A file that is written.
    target,   ///< A file that is changed, which is worse if the machine depends on it.
    folder,   ///< The new working directory.
    revision, ///< A git revision, or a file whose changes are thrown away.
    sent,     ///< It goes to a server that the command chooses.
    sql,
    sed,
    awk,
    code,     ///< Of another language, which is never `read`.
    variable, ///< The name of one that is set from standard input.
    assignment,
    printed,      ///< Shown as it is, with the variables in it.
    placeholder,  ///< What xargs replaces.
    batch,        ///< How many xargs appends. It may do so in place of replacing.
    shell,        ///< One argument of shell code.
    find_command, ///< The arguments up to `;` or `{} +`.
    // These take all the remaining arguments.
    shell_words,
    command,
    environment,   ///< A command that assignments may precede.
    xargs_command, ///< A command that gets more arguments from standard input.
    test,
};

constexpr bool takes_the_rest(meaning as) {
    return as >= meaning::shell_words;
}

/// What a command's output can hold.
enum class printing { anything, names, numbers, input };

/// Which files below a folder a command shows. Each includes those before it, except `tracked`.
enum class search_depth { none, tracked, visible, hidden, all, linked };

/// How an option's value narrows a search.
enum class search_filter { none, include, exclude, exclude_folder, glob };

/// What an option, an operand or one of their values does.
struct effect {
    risk level = risk::read;
    std::string_view why{};
    word_list unless{}; ///< Options that take `level` away.
    meaning as = meaning::data;
    std::optional<risk> becomes{}; ///< Replaces the command's own risk, and its `operands`.
    std::vector<effect> operands{};
    std::optional<printing> prints{};
    word_list names{};                      ///< In `values`: the values that it is for.
    std::vector<effect> values{};           ///< The first that fits counts.
    std::optional<search_depth> searches{}; ///< `none` clears the command's own.
    search_filter filter = search_filter::none;
    bool needs_network = false;
    bool trusts_dynamic = false; ///< An unknown value does not raise the risk.
};

enum class arity { none, value, attached_value };

struct option {
    std::string_view name{};
    arity takes = arity::none;
    std::shared_ptr<const effect> does{};
};

enum class option_style { clusters, words, tar };

/// A program, or one of its verbs.
struct rule {
    word_list names{}; ///< Of a verb.
    risk level = risk::unknown;
    std::string_view why{};
    std::vector<option> options{}; ///< They hold for its verbs too.
    std::vector<option> before_verb{};
    std::vector<effect> operands{}; ///< By position; the last holds for the rest.
    std::vector<rule> verbs{};      ///< The first that fits counts.
    word_list groups{};             ///< Words that may come before a verb.
    option_style style = option_style::clusters;
    meaning input = meaning::data;
    printing prints = printing::anything;
    search_depth searches = search_depth::none;
    std::optional<bool> needs_network{}; ///< It holds for its verbs, unless they say otherwise.
    bool is_strict = false;              ///< An unlisted option makes it `unknown`.
    bool options_first = false;
    bool ignores_case = false;
    bool runs_elsewhere = false; ///< On another machine, or as another user.
    bool opens_no_files = false;
    bool loads_project_code = false; ///< Even for `--version`.
    bool has_risky_options = false;
    bool answers_help = false; ///< `--help` and `--version` do nothing else.
};

/// The bundled programs and the operator's. Safe to share between threads.
class program_table {
public:
    /// Fails with a line for each program that has a mistake.
    static result<std::unique_ptr<program_table>> load(const json::object& added);

    /// Null if the program is not known.
    const rule* find(std::string_view name) const;

    std::vector<std::string_view> names() const;

private:
    /// A bundled program's rule is made on first use, which keeps the plugin's start short.
    struct program_entry {
        const json::value* source = nullptr;
        std::once_flag made{};
        rule value{};
    };

    program_table() = default;

    /// Parses the bundled files. Many runs have no command to rate, so the first lookup calls it.
    void index_bundled() const;
    void add(std::string_view name, const json::value& source);

    json::object added_;
    mutable std::once_flag indexed_;
    mutable std::vector<json::value> files_;
    mutable std::deque<program_entry> entries_;
    mutable std::unordered_map<std::string_view, program_entry*> by_name_;
};

} // namespace belay::shell_guard
