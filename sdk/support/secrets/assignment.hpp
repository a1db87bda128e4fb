// A name and the value that is given to it, in any of the usual notations.
#pragma once

#include "support/secrets/scanning.hpp"

#include <optional>

namespace belay::support::credentials {

enum class notation {
    tight,  ///< `name=value`
    spaced, ///< `name = value`, `name := value`, `name => value` and `define('name', 'value')`
    colon,  ///< `name: value`
    option, ///< `--name value`, `ENV NAME value` and `NAME 'value'`
    element ///< `<name>value</`
};

struct assignment {
    std::size_t name_begin = 0;
    std::string_view name;
    credentials::notation notation = notation::tight;
    std::size_t begin = 0; ///< Of the value, inside its quotes.
    std::size_t end = 0;
    bool is_quoted = false;

    std::string_view value(std::string_view text) const { return text.substr(begin, end - begin); }

    /// `NAME=value`, where any character may be a part of the value.
    bool is_variable() const { return notation == notation::tight && is_upper_snake(name); }
};

/// Whether the word that starts here is the NAME of `ENV NAME value` or `setx NAME value`.
inline bool follows_variable_command(std::string_view text, std::size_t begin) {
    const std::string_view before = text.substr(0, begin);
    const auto commands = {"ENV ", "setenv ", "setx ", "SETX ", "setx /M ", "setx /m ", "SETX /M "};
    return std::ranges::any_of(commands,
                               [&](std::string_view command) { return before.ends_with(command); });
}

/// Whether this word is an option, or a setting that is written like one.
inline bool takes_value_after_space(std::string_view text, std::size_t begin, std::size_t end) {
    const std::string_view name = text.substr(begin, end - begin);
    const std::string_view before = text.substr(0, begin);
    return name.starts_with("--") || name == "requirepass" ||
           follows_variable_command(text, begin) || before.ends_with("config set ") ||
           before.ends_with("configure set ");
}

/// Such as `setPassword` or `WithToken`.
inline bool is_setter(std::string_view name) {
    return name.starts_with("set") || name.starts_with("Set") || name.starts_with("with") ||
           name.starts_with("With");
}

/// Skips the type in Go's `name string = "value"` and C's `name[] = "value"`.
inline std::size_t skip_type(std::string_view text, std::size_t end) {
    if (text.substr(end).starts_with(" string = \""))
        return end + 7;
    return text.substr(end).starts_with("[] = \"") ? end + 2 : end;
}

/// The assignment, up to where its value starts, of which this word is the name.
std::optional<assignment> read_separator(std::string_view text, std::size_t begin, std::size_t end);

/// Finds the value's bounds. This is the costly part, so call it only for a suspicious name.
void read_value(std::string_view text, assignment& found);

} // namespace belay::support::credentials
