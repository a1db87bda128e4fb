#include "cli/commands/resume.hpp"
#include "cli/front_end.hpp"
#include "cli/terminal/approval.hpp"
#include "support/text/text.hpp"

#include <fmt/format.h>

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

namespace belay::cli {
namespace {

struct run_options : resumable_options {
    std::vector<std::string> words;
    std::string output;
};

struct task_text {
    std::string prompt;
    bool stdin_was_read = false;
};

/// Whether standard input has data to add to a prompt given as arguments. A program that starts
/// Belay may leave a pipe open and never write to it, so the wait is short.
bool has_piped_input() {
    constexpr int wait_seconds = 3;
    pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
    if (TEMP_FAILURE_RETRY(::poll(&input, 1, wait_seconds * 1000)) == 0)
        print_error(fmt::format("standard input gave nothing in {} s, and is ignored; end the "
                                "prompt with - to wait for it, or add </dev/null",
                                wait_seconds));
    // A pipe that a writer has closed with nothing in it has only POLLHUP.
    return (input.revents & POLLIN) != 0 &&
           (::fcntl(STDIN_FILENO, F_GETFL) & O_ACCMODE) != O_WRONLY;
}

result<task_text> read_task(const run_options& options) {
    std::span<const std::string> words = options.words;
    const bool asks_for_stdin = !words.empty() && words.back() == "-";
    words = words.first(words.size() - (asks_for_stdin ? 1 : 0));
    const bool reads_stdin =
        asks_for_stdin || (::isatty(STDIN_FILENO) == 0 && (words.empty() || has_piped_input()));
    const result<std::string> piped =
        reads_stdin ? read_standard_input("the prompt") : std::string();
    if (!piped)
        return piped.error();
    if (piped->find('\0') != std::string::npos)
        return fail("standard input holds a NUL byte; it has to be text in UTF-8");

    std::string prompt(support::trim(fmt::to_string(fmt::join(words, " "))));
    const std::string_view input = support::trim(*piped);
    const bool stdin_was_read = reads_stdin && (prompt.empty() || !input.empty());
    if (prompt.empty())
        prompt = input;
    else if (!input.empty()) // Untrimmed: the first line of a table or a diff may be indented.
        prompt +=
            fmt::format("\n\n<stdin>\n{}{}</stdin>", *piped, piped->ends_with('\n') ? "" : "\n");
    if (prompt.empty() && options.resume.empty() && !options.continues)
        return fail("no prompt: give the task as an argument, or on standard input");
    return task_text{prompt.empty() ? "Continue." : support::valid_utf8(std::move(prompt)),
                     stdin_was_read};
}

int exit_code_for(gate::turn_outcome ended) {
    constexpr std::array codes{exit_code::success, exit_code::refusal, exit_code::limit,
                               exit_code::error, exit_code::cancelled};
    return codes.at(static_cast<std::size_t>(ended));
}

task<int> run_turn(front_end& front, const run_options& options, const task_text& given) {
    if (!connect_models(front))
        co_return exit_code::usage;
    const result<std::string> resumed = options.session_in(front.deployment.manifest().workspace);
    if (!resumed)
        co_return refuse_usage(resumed.error());
    front.prints_output = options.output == "json";
    runtime::session_options session{
        .resume = *resumed,
        .ask_person = terminal_approver(
            front.screen, {.stdin_was_read = given.stdin_was_read, .offers_scopes = true})};
    const std::function action = [&](runtime::session& opened) -> task<int> {
        const gate::turn_outcome ended =
            co_await opened.run(given.prompt, front.cancel.get_token());
        if (ended != gate::turn_outcome::answer && ended != gate::turn_outcome::refusal &&
            !options.json)
            front.screen.line({{style::dim, "To go on, add --resume " + opened.id()}});
        co_return exit_code_for(ended);
    };
    co_return co_await with_session(front, std::move(session), action);
}

task<int> run(run_options& options) {
    if (const result<void> found = options.use_stored_workspace(); !found)
        co_return refuse_usage(found.error());
    const result<task_text> given = read_task(options);
    if (!given)
        co_return refuse_usage(given.error());
    const std::function action = [&](front_end& front) { return run_turn(front, options, *given); };
    co_return co_await with_deployment(options, action);
}

} // namespace

command run_command() {
    const auto given = std::make_shared<run_options>();
    return {
        "run", "Run the agent on one task",
        given->after({{"PROMPT", "", "The task. What is piped in is added to it.", &given->words},
                      {.names = "-o,--output",
                       .value_name = "FORMAT",
                       .help = "With json, print the structured answer in place of its text",
                       .target = &given->output,
                       .choices = {"text", "json"}}}),
        [given] { return run(*given); }};
}

} // namespace belay::cli
