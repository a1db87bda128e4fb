#include "cli/terminal/console.hpp"

#include "support/fs/variable.hpp"
#include "support/text/text.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

namespace belay::cli {
namespace {

constexpr std::string_view erase_line = "\r\x1b[K";

bool are_one_file(int first, int second) {
    struct stat one{};
    struct stat other{};
    return ::fstat(first, &one) == 0 && ::fstat(second, &other) == 0 &&
           one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

std::size_t columns() {
    winsize size{};
    return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 4 ? size.ws_col : 80;
}

/// Escapes control characters, but treats CRLF as a line end.
std::string printable_lines(std::string_view text) {
    std::string shown;
    for (const std::string_view line : support::split_lines(text))
        shown.append(support::printable(line)).push_back('\n');
    if (!shown.empty() && !text.ends_with('\n'))
        shown.pop_back();
    return shown;
}

void write_to_stderr(std::string_view bytes) {
    static_cast<void>(support::write_all(STDERR_FILENO, bytes)); // Nowhere to report a failure.
}

} // namespace

console::console()
    : out_(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)),
      is_live_(::isatty(STDERR_FILENO) && support::variable("TERM") != "dumb"),
      has_colour_(is_live_ && support::variable("NO_COLOR").empty()),
      has_one_screen_(are_one_file(STDOUT_FILENO, STDERR_FILENO)) {
    ::dup2(STDERR_FILENO, STDOUT_FILENO);
}

void console::put_text(std::string_view text) {
    if (!out_) // It has failed before.
        return;
    start_line();
    const std::string shown = printable_lines(text) + (text.ends_with('\n') ? "" : "\n");
    const result<void> written = support::write_all(out_.get(), shown);
    if (written)
        return;
    if (errno != EPIPE) // A closed pipe is normal, as after `| head`.
        print_error("cannot write to standard output: " + written.error().message);
    out_ = support::descriptor();
}

bool console::put_json(std::string_view json) {
    start_line();
    return support::write_all(out_.get(), std::string(json) + '\n').has_value();
}

void console::stream(std::string_view text) {
    write(printable_lines(text));
}

void console::line(std::initializer_list<styled> parts) {
    start_line();
    std::string whole;
    for (const auto& [look, text] : parts)
        whole += painted(look, support::printable_line(text));
    write(whole + '\n');
}

void console::quote(std::string_view margin, styled text) {
    start_line();
    write(painted(style::dim, std::string(margin)) +
          painted(text.look, support::printable(text.text)) + '\n');
}

void console::prompt(std::string_view text) {
    start_line();
    write(painted(style::bold, support::printable_line(text)));
    at_line_start_ = true; // The terminal echoes the answer's line end.
}

void console::status(std::string_view text) {
    if (!is_live_ || !at_line_start_)
        return;
    // No character is wider than its bytes, and a line that wraps cannot be erased.
    const std::string fitted = support::shorten(support::printable_line(text), columns() - 2);
    write_to_stderr(fmt::format("{}{}", erase_line, painted(style::dim, fitted)));
    shows_status_ = true;
}

void console::start_line() {
    write(at_line_start_ ? "" : "\n");
}

void console::write(std::string_view bytes) {
    if (std::exchange(shows_status_, false))
        write_to_stderr(erase_line);
    write_to_stderr(bytes);
    if (!bytes.empty())
        at_line_start_ = bytes.ends_with('\n');
}

std::string console::painted(style look, std::string safe_text) const {
    constexpr std::array codes{0, 2, 1, 31, 32, 33};
    if (!has_colour_ || look == style::plain || safe_text.empty())
        return safe_text;
    return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(look)), safe_text);
}

} // namespace belay::cli
