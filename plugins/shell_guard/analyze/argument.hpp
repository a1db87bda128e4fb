// A program's argument, as far as it is known without running anything. A "hole" is a part that is
// not known, such as the value of a variable.
#pragma once

#include "parse/characters.hpp"
#include "parse/syntax.hpp"

namespace belay::shell_guard {

/// What an unknown value could hold. With no flag set, it is a number.
struct shape {
    bool may_be_text = false;
    bool may_have_spaces = false; ///< Unquoted, it could become several words.
    bool may_start_with_dash = false;
    bool may_hold_options = false; ///< Unquoted, any of its words could start with a dash.

    shape operator|(const shape& other) const {
        return {may_be_text || other.may_be_text, may_have_spaces || other.may_have_spaces,
                may_start_with_dash || other.may_start_with_dash,
                may_hold_options || other.may_hold_options};
    }
    bool operator==(const shape&) const = default;
};

inline constexpr shape any_number{};
inline constexpr shape any_word{.may_be_text = true};
inline constexpr shape any_names{.may_be_text = true, .may_have_spaces = true};
inline constexpr shape any_path{
    .may_be_text = true, .may_have_spaces = true, .may_hold_options = true};
inline constexpr shape anything{true, true, true, true};

struct argument {
    std::string text{}; ///< With `mark::hole` for what is not known; wildcards stand as they are.
    std::string_view source{};
    std::size_t known = npos; ///< Where the first hole or wildcard is.
    shape holds{};            ///< Of the holes and wildcards.
    bool may_be_option = false;
    bool may_split = false;
    bool may_add_options = false; ///< By splitting.
    bool may_vanish = false;

    bool is_literal() const { return known == npos; }

    /// The end of it, such as the value in `--name=value`.
    argument from(std::size_t start) const;

    /// Whether it fits the pattern for some value of its holes and wildcards.
    bool may_fit(std::string_view pattern) const;

    /// What a variable that is given this value could hold.
    shape as_value() const;
};

/// An argument that is one hole.
argument unknown_argument(shape holds, std::string_view source);

/// Turns each `placeholder` in the argument into a hole, as xargs and find fill it in.
void fill_in(argument& target, std::string_view placeholder, shape holds);

/// The texts that brace expansion makes of a word's. None if they are too many or too odd to tell.
std::vector<std::string> expand_braces(const std::string& text);

} // namespace belay::shell_guard
