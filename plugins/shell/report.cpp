#include "report.hpp"

#include "command_words.hpp"
#include "sandbox_hints.hpp"

#include "support/text/text.hpp"

#include <fmt/core.h>

namespace belay::shell {
namespace {

/// Empty if there is nothing to say.
std::string ending_of(const command_state& run) {
    const char* effect = run.command.risk == risk::read
                             ? ""
                             : " Its effect is unknown: check before running it again.";
    switch (run.how) {
    case ending::exited:
        if (run.number == 1 && run.output.empty() &&
            runs_any(run.command.text, {"grep", "egrep", "fgrep", "zgrep", "rg", "pgrep"}))
            return "Exit code 1, which from a search means that nothing matched.";
        return run.number == 0 && run.job == 0 ? "" : fmt::format("Exit code {}.", run.number);
    case ending::signalled:
        return fmt::format("Killed by signal {}.{}", run.number, effect);
    case ending::timed_out:
        return fmt::format("The command timed out after {:g} s and was killed; timeout_s gives it "
                           "longer, and a server needs run_in_background.{}",
                           run.timeout_s, effect);
    case ending::overflowed:
        return fmt::format("The command was killed after {} MiB of output; narrow it, or pipe it "
                           "through head.{}",
                           max_output_bytes >> 20, effect);
    case ending::running:
        return fmt::format("Job {} is running. bash_job gives its new output, or stops it.",
                           run.job);
    case ending::stopped:
        return fmt::format("Job {} is stopped.", run.job);
    case ending::cut_off:
    case ending::failed:
        break;
    }
    return fmt::format("The command was cut off.{}", effect);
}

} // namespace

tool_result report(const command_state& run, const settings& config) {
    if (run.how == ending::failed)
        return tool_error(run.failure);
    const bool exited = run.how == ending::exited;
    const bool interrupted = !exited && run.how != ending::running && run.how != ending::stopped;
    const std::string output = support::valid_utf8(run.output);
    tool_result reported{
        .content = output.empty() ? "(no output)" : output,
        .is_error = interrupted || run.number != 0,
        .data = {{"stdout", output}, {"exit_code", nullptr}, {"interrupted", interrupted}},
        .unknown_effect = interrupted};
    if (exited)
        reported.data["exit_code"] = run.number;

    const auto add_line = [&](std::string_view label, std::string_view line) {
        reported.content.append(reported.content.ends_with('\n') ? "" : "\n")
            .append(label)
            .append(line);
    };
    if (const std::string line = ending_of(run); !line.empty())
        add_line("", line);
    if (exited && leaves_background_job(run.command.text))
        add_line("", "What it started with & was killed when it ended. To keep a program running, "
                     "call bash with run_in_background and without the &.");
    if (config.sandboxed)
        for (const std::string& hint : sandbox_hints(run, reported.is_error, config))
            add_line("Sandbox: ", hint);
    return reported;
}

} // namespace belay::shell
