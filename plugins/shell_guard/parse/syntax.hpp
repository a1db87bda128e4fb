// A strict parser for bash. A command line is as risky as its riskiest part, so the result is not a
// tree but a flat list of every simple command that could run.
#pragma once

#include <cstddef>
#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace belay::shell_guard {

inline constexpr std::size_t max_command_bytes = std::size_t{256} << 10;
inline constexpr int max_nesting = 64;

/// Marker bytes in a word's text for what the shell has yet to expand. The input must not contain
/// them.
namespace mark {
inline constexpr char hole = '\1';     ///< One for each of the word's expansions.
inline constexpr char wildcard = '\2'; ///< Comes before an unquoted `*`, `?` or `[`.
inline constexpr char open = '\3';     ///< An unquoted `{`, `,` and `}`.
inline constexpr char comma = '\4';
inline constexpr char close = '\5';
inline constexpr char dash_hole = '\6'; ///< A hole that may begin with a dash.
constexpr bool is_reserved(char letter) {
    return letter >= '\0' && letter <= dash_hole;
}
} // namespace mark

/// What was written where a brace or a comma is marked. Each kind of hole gives `mark::hole`.
constexpr char unmarked(char letter) {
    switch (letter) {
    case mark::open:
        return '{';
    case mark::comma:
        return ',';
    case mark::close:
        return '}';
    case mark::dash_hole:
        return mark::hole;
    default:
        return letter;
    }
}

/// Positions in `script::commands`.
struct command_range {
    std::size_t first = 0;
    std::size_t last = 0;
    bool empty() const { return first == last; }
};

enum class origin {
    variable,  ///< Its value, or a start of that.
    defaulted, ///< Its value, or a plain word.
    output,    ///< Of `commands`.
    number,
    pipe, ///< The path of a process substitution.
    other,
};

struct expansion {
    origin from = origin::other;
    bool quoted = false;
    std::string_view name{};
    command_range commands{};
};

struct word {
    std::string text{}; ///< Without its quotes, and with marks.
    std::string_view source{};
    std::vector<expansion> expansions{};
};

struct assignment {
    std::string_view name{};
    std::vector<word> values{};
    bool is_list = false; ///< A loop's or an array's values, which are split and globbed.
};

enum class flow { reads, overwrites, appends, duplicates, text };

struct redirection {
    flow kind = flow::reads;
    word target{}; ///< For `flow::text`, the here-document or here-string.
    std::string_view source{};
    bool is_input = false; ///< It replaces standard input.
};

/// One with no words holds a compound command's redirections, a loop's variable, or arithmetic.
struct command {
    std::string_view source{};
    std::vector<assignment> assignments{};
    std::vector<word> words{};
    std::vector<redirection> redirections{};
    std::vector<word> arithmetic{}; ///< Bash evaluates these, and the variables that they name.
    command_range feeders{};        ///< The earlier stages of its pipeline.
    bool is_compound = false;
};

struct function {
    std::string_view name{};
    command_range body{};
};

/// It points into the text that was parsed.
struct script {
    std::vector<command> commands{}; ///< A substitution comes before the command that holds it.
    std::vector<function> functions{};
    bool needs_bash = false; ///< A POSIX shell would take some of its text for other commands.
    std::optional<std::string> error{}; ///< `commands` then holds what came before the error.
    std::list<std::string> rewritten{}; ///< Owns the text of `...` and of here-documents.
};

script parse_script(std::string_view text);

} // namespace belay::shell_guard
