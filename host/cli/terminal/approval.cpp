#include "cli/terminal/approval.hpp"

#include "async/waiting.hpp"
#include "support/json/json_text.hpp"
#include "support/text/ascii.hpp"
#include "support/text/text.hpp"

#include <fmt/format.h>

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
    std::array<char, 4096> line{}; // The longest line that a terminal takes.
    const ssize_t count = ::read(terminal, line.data(), line.size());
    co_return std::string(line.data(), std::max<ssize_t>(count, 0));
}

/// The answer without its leading "no".
std::string_view reason_in(std::string_view answer) {
    constexpr std::string_view separators = " \t,.:;!-";
    const std::string_view first = answer.substr(0, answer.find_first_of(separators));
    if (const std::string word = support::lower_case(first); word != "n" && word != "no")
        return answer;
    // In "no tests, please" the word is part of the reason.
    if (first.size() > 1 && answer.substr(first.size()).starts_with(' '))
        return answer;
    return answer.substr(
        std::min(answer.find_first_not_of(separators, first.size()), answer.size()));
}

struct terminal_user {
    console& screen;
    support::descriptor terminal;
    approval_options options;
    std::set<std::string> allowed_calls;

    task<gate::approval> ask(const gate::approval_request& request, std::stop_token stop) {
        const std::string exact_call = request.tool + support::to_json_text(request.input);
        if (allowed_calls.contains(exact_call))
            co_return gate::approval{gate::approval::answer::yes};

        ::tcflush(terminal.get(), TCIFLUSH); // Drop what was typed before the question.
        show(screen, request);
        const bool has_scopes = options.offers_scopes && !request.scopes.empty();
        if (has_scopes)
            screen.line({{style::dim, "  s: allow for this session: "},
                         {style::bold, fmt::to_string(fmt::join(request.scopes, ", "))}});
        if (options.offers_scopes)
            screen.line({{style::dim, "  To deny with a reason for the model, type the reason."}});
        screen.prompt(options.offers_exact_call
                          ? "  Allow this call? (a: this exact call all session) [y/a/N] "
                          : "  Allow this call? [y/N] ");
        const std::string line = co_await read_line(terminal.get(), stop);
        if (!line.ends_with('\n'))
            screen.stream("\n");
        if (line.empty()) // A stop, or the end of the input.
            co_return gate::approval();
        co_return interpret(support::trim(line), exact_call, has_scopes);
    }

    gate::approval interpret(std::string_view typed, const std::string& exact_call,
                             bool has_scopes) {
        using enum gate::approval::answer;
        const std::string word = support::lower_case(typed);
        if (word == "y" || word == "yes")
            return {yes};
        if (word == "s")
            return {has_scopes ? yes_for_session : no};
        if (word != "a" && word != "always")
            return {no, support::valid_utf8(std::string(reason_in(typed)))};
        if (!options.offers_exact_call)
            return {no};
        allowed_calls.insert(exact_call);
        return {yes};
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
    const auto user =
        std::make_shared<terminal_user>(terminal_user{screen, std::move(terminal), options});
    return [user](const gate::approval_request& request, std::stop_token stop) {
        return user->ask(request, std::move(stop));
    };
}

} // namespace belay::cli
