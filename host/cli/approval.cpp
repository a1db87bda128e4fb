#include "cli/approval.hpp"

#include "async/waiting.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <fcntl.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <ranges>
#include <set>

namespace belay::cli {
namespace {

/// Splits at LF alone, so that a carriage return in a command is seen.
void show_lines(console& screen, std::string_view text, bool is_diff) {
    if (text.ends_with('\n'))
        text.remove_suffix(1);
    for (const auto part : std::views::split(text, '\n')) {
        const std::string_view line(part.begin(), part.end());
        const bool is_added = is_diff && line.starts_with('+');
        const bool is_removed = is_diff && line.starts_with('-');
        const style unless_added = is_removed ? style::red : style::plain;
        screen.quote("  │ ", {is_added ? style::green : unless_added, line});
    }
}

void show(console& screen, const gate::approval_request& request) {
    screen.line({{style::yellow, "? "},
                 {style::bold, request.tool},
                 {style::dim, fmt::format("  [{}] {}: {}", name_of(request.ruling.risk),
                                          request.ruling.by, request.ruling.reason)}});
    if (request.preview.empty())
        show_lines(screen, support::to_pretty_json(request.input), false);
    else
        show_lines(screen, request.preview, request.preview.starts_with("--- "));
}

// Polled, since Asio would make the terminal non-blocking for the shell that shares it.
task<std::string> read_line(int terminal, std::stop_token stop) {
    pollfd input{.fd = terminal, .events = POLLIN};
    while (::poll(&input, 1, 0) <= 0) {
        const bool goes_on = co_await async::sleep(std::chrono::milliseconds(20), stop);
        if (!goes_on)
            co_return "";
    }
    std::array<char, 256> line{};
    const ssize_t count = ::read(terminal, line.data(), line.size());
    co_return std::string(line.data(), std::max<ssize_t>(count, 0));
}

struct person {
    console& screen;
    support::descriptor terminal;
    bool may_remember;
    std::set<std::string> always_allowed;

    task<gate::consent> ask(const gate::approval_request& request, std::stop_token stop) {
        const std::string exact_call = request.tool + support::to_json_text(request.input);
        if (always_allowed.contains(exact_call))
            co_return gate::consent::given;

        ::tcflush(terminal.get(), TCIFLUSH); // What was typed before the question is no answer.
        show(screen, request);
        screen.prompt(may_remember ? "  Allow this call? (a: this exact call all session) [y/a/N] "
                                   : "  Allow this call? [y/N] ");
        const std::string line = co_await read_line(terminal.get(), stop);
        if (!line.ends_with('\n'))
            screen.stream("\n");
        if (line.empty()) // A stop, or the end of the input.
            co_return gate::consent::unanswered;
        const std::string_view answer = support::trim(line);
        if (may_remember && (answer == "a" || answer == "always"))
            always_allowed.insert(exact_call);
        const bool is_yes = answer == "y" || answer == "Y" || answer == "yes" ||
                            always_allowed.contains(exact_call);
        co_return is_yes ? gate::consent::given : gate::consent::denied;
    }
};

support::descriptor find_terminal(bool stdin_was_read) {
    if (::isatty(STDIN_FILENO))
        return support::descriptor(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3));
    return support::descriptor(stdin_was_read ? ::open("/dev/tty", O_RDONLY | O_CLOEXEC) : -1);
}

} // namespace

gate::approver terminal_approver(console& screen, approval_options options) {
    support::descriptor terminal = find_terminal(options.stdin_was_read);
    if (!terminal || !::isatty(STDERR_FILENO))
        return {};
    const auto there =
        std::make_shared<person>(person{screen, std::move(terminal), options.may_remember});
    return [there](const gate::approval_request& request, std::stop_token stop) {
        return there->ask(request, std::move(stop));
    };
}

} // namespace belay::cli
