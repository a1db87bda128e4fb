#include "runner.hpp"

#include "support/json/json_text.hpp"
#include "support/text/text.hpp"
#include "transcript.hpp"

#include <algorithm>
#include <future>

namespace belay::command_hooks {
namespace {

using std::chrono::milliseconds;

constexpr std::size_t max_output_bytes = std::size_t{64} << 20;

milliseconds time_until(clock::time_point deadline) {
    return std::chrono::floor<milliseconds>(deadline - clock::now());
}

/// Waits for the process to end, and discards its output. False if the deadline comes first.
bool ends_by(const stream& process, clock::time_point deadline) {
    while (true) {
        const stream::part kind = process.read(time_until(deadline)).kind;
        if (kind == stream::part::end || kind == stream::part::failed)
            return true;
        if (clock::now() >= deadline)
            return false;
    }
}

std::string standard_input(const call& from, const script_event& what) {
    const std::filesystem::path transcript = from.directory() / "transcript.jsonl";
    if (!from.dry_run())
        if (const auto updated =
                update_transcript(transcript, from.journal(), from.workspace().native());
            !updated)
            from.host().log(log_level::warning, updated.error().message);
    json::object input{{"session_id", from.session_id()},
                       {"transcript_path", from.dry_run() ? "/dev/null" : transcript.c_str()},
                       {"cwd", from.workspace().native()},
                       {"permission_mode", "default"},
                       {"hook_event_name", what.event}};
    input.insert(what.fields.begin(), what.fields.end());
    return support::to_json_text(input) + '\n';
}

} // namespace

runner::runner(const instance& plugin, settings loaded)
    : instance_host_(plugin.host()), workspace_(plugin.workspace()), settings_(std::move(loaded)) {}

std::optional<milliseconds> runner::longest_timeout(std::string_view event) const {
    std::optional<milliseconds> longest;
    for (const script& candidate : settings_.scripts)
        if (candidate.event == event)
            longest = std::max(longest, std::optional(candidate.timeout));
    return longest;
}

merged_reply runner::run(const call& from, const script_event& what) {
    const std::vector<const script*> chosen = choose(what);
    if (chosen.empty())
        return {};
    const std::string input = standard_input(from, what);

    std::vector<std::pair<const script*, std::future<process_result>>> running;
    for (const script* next : chosen) {
        if (next->in_background && !from.dry_run())
            start_in_background(*next, from, input);
        if (next->in_background)
            continue;
        const process_limits limits{std::min(next->timeout, time_until(what.deadline)),
                                    max_output_bytes};
        running.emplace_back(next, std::async(std::launch::async, run_process, from.host(),
                                              launch_options(*next, from), std::string_view(input),
                                              limits));
    }

    merged_reply all;
    for (auto& [ran, ending] : running) {
        reply given = read_reply(what.event, support::shorten(ran->command, 200), ending.get());
        given.must_block = ran->must_succeed && !given.failure.empty();
        if (given.input)
            all.rewriter = ran;
        all.merge(std::move(given));
    }
    return all;
}

void runner::await_background(clock::time_point deadline) {
    std::list<background_script> watched;
    {
        const std::scoped_lock lock(mutex_);
        watched.swap(background_);
    }
    watched.remove_if([deadline](const background_script& running) {
        return ends_by(running.process, std::min(deadline, running.deadline)) ||
               clock::now() >= running.deadline;
    });
    const std::scoped_lock lock(mutex_);
    background_.splice(background_.end(), watched);
}

std::vector<const script*> runner::choose(const script_event& what) const {
    const json::object& input = object_field(what.fields, "tool_input");
    std::vector<const script*> chosen;
    for (const script& candidate : settings_.scripts) {
        if (candidate.event != what.event || !candidate.matcher.matches(what.subject) ||
            (candidate.condition && !candidate.condition->holds(what.subject, input, workspace_)))
            continue;
        const auto is_same = [&](const script* other) {
            return other && other->repeats(candidate);
        };
        if (!is_same(what.except) && std::ranges::none_of(chosen, is_same))
            chosen.push_back(&candidate);
    }
    return chosen;
}

process_options runner::launch_options(const script& chosen, const call& from) const {
    std::map<std::string, std::string> own{{"CLAUDE_PROJECT_DIR", workspace_}};
    if (!chosen.plugin_root.empty())
        own.insert(
            {{"CLAUDE_PLUGIN_ROOT", chosen.plugin_root}, {"CLAUDE_PLUGIN_DATA", from.directory()}});
    if (chosen.event == "SessionStart")
        own["CLAUDE_ENV_FILE"] = from.directory() / env_file_name;

    process_options options{.command = {chosen.shell, "-c", chosen.command}, .env = own};
    options.env.insert(settings_.env.begin(), settings_.env.end());
    if (chosen.arguments) {
        options.command = {with_placeholders(chosen.command, own)};
        for (const std::string& argument : *chosen.arguments)
            options.command.push_back(with_placeholders(argument, own));
    }
    return options;
}

void runner::start_in_background(const script& chosen, const call& from, std::string_view input) {
    await_background(clock::now());
    stream process = open_process(instance_host_, launch_options(chosen, from));
    process.write(input);
    process.end_input();
    const std::scoped_lock lock(mutex_);
    background_.push_back({std::move(process), clock::now() + chosen.timeout});
}

} // namespace belay::command_hooks
