#include "cli/approval.hpp"
#include "cli/front_end.hpp"
#include "cli/resume.hpp"
#include "support/text/text.hpp"

#include <fmt/format.h>

#include <unistd.h>

namespace belay::cli {
namespace {

struct run_options : resumable_options {
    std::vector<std::string> words;
    std::string output;
};

bool takes_stdin(const run_options& options) {
    return options.words.empty() ? !::isatty(STDIN_FILENO)
                                 : options.words == std::vector<std::string>{"-"};
}

result<std::string> read_prompt(const run_options& options) {
    const result<std::string> given = takes_stdin(options)
                                          ? read_standard_input("the prompt")
                                          : fmt::to_string(fmt::join(options.words, " "));
    if (!given)
        return given.error();
    if (given->find('\0') != std::string::npos)
        return fail("the prompt holds a NUL byte; it has to be text in UTF-8");
    if (const std::string_view prompt = support::trim(*given); !prompt.empty())
        return support::valid_utf8(std::string(prompt));
    if (!options.resume.empty())
        return std::string("Continue.");
    return fail("no prompt: give the task as an argument, or on standard input");
}

int exit_code_for(gate::outcome ended) {
    constexpr std::array codes{exit_code::success, exit_code::refusal, exit_code::limit,
                               exit_code::error, exit_code::cancelled};
    return codes.at(static_cast<std::size_t>(ended));
}

task<int> run_turn(front_end& front, const run_options& options, const std::string& prompt) {
    if (!connect_models(front))
        co_return exit_code::usage;
    front.prints_output = options.output == "json";
    runtime::session_options session{
        .resume = options.resume,
        .ask_person = terminal_approver(front.screen, {.stdin_was_read = takes_stdin(options)})};
    const std::function action = [&](runtime::session& opened) -> task<int> {
        const gate::outcome ended = co_await opened.run(prompt, front.cancel.get_token());
        if (ended != gate::outcome::answer && ended != gate::outcome::refusal && !options.json)
            front.screen.line({{style::dim, "To go on, add --resume " + opened.id()}});
        co_return exit_code_for(ended);
    };
    co_return co_await with_session(front, std::move(session), action);
}

task<int> run(run_options& options) {
    if (const result<void> found = options.use_stored_workspace(); !found)
        co_return refuse_usage(found.error());
    const result<std::string> prompt = read_prompt(options);
    if (!prompt)
        co_return refuse_usage(prompt.error());
    const std::function action = [&](front_end& front) {
        return run_turn(front, options, *prompt);
    };
    co_return co_await with_deployment(options, action);
}

} // namespace

command run_command() {
    const auto given = std::make_shared<run_options>();
    return {"run", "Run the agent on one task",
            given->after(
                {{"PROMPT", "", "The task; else it is read from standard input", &given->words},
                 {.names = "-o,--output",
                  .value_name = "FORMAT",
                  .help = "With json, print the structured answer in place of its text",
                  .target = &given->output,
                  .choices = {"text", "json"}}}),
            [given] { return run(*given); }};
}

} // namespace belay::cli
