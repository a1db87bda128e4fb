// The standard streams. All text passes through here, and its control characters are escaped.
#pragma once

#include "support/fs/file.hpp"
#include "support/text/print_error.hpp"

#include <initializer_list>

namespace belay::cli {

enum class style { plain, dim, bold, red, green, yellow };

struct styled {
    style look;
    std::string_view text;
};

using support::print_error;

class console {
public:
    /// Takes standard output for itself: a plugin's stray print goes to standard error.
    console();

    /// Whether standard error is a terminal that can redraw a line.
    bool is_live() const { return is_live_; }

    /// Whether standard output and error are the same file, so streamed text need not be repeated.
    bool has_one_screen() const { return has_one_screen_; }

    /// Standard output, with controls escaped, and a line end if it has none.
    void put_text(std::string_view text);

    /// Standard output, as it is, and a line end. False if nobody reads it any more.
    bool put_json(std::string_view json);

    // The rest is for standard error.

    /// Appends text without starting a new line.
    void stream(std::string_view text);

    /// Prints exactly one line: line breaks in the parts are escaped.
    void line(std::initializer_list<styled> parts);

    /// One line of a command or a diff: tabs stay.
    void quote(std::string_view margin, styled text);

    /// A line that is left open for an answer.
    void prompt(std::string_view text);

    /// A line that the next output replaces. Shown only when live, and between lines.
    void status(std::string_view text);

    void start_line();

private:
    void write(std::string_view bytes);
    std::string painted(style look, std::string safe_text) const;

    support::descriptor out_;
    bool is_live_;
    bool has_colour_;
    bool has_one_screen_;
    bool at_line_start_ = true;
    bool shows_status_ = false;
};

} // namespace belay::cli
