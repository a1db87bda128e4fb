// Checks 13 to 17: calls, one at a time.
#include "conformance/checks.hpp"
#include "conformance/test_instance.hpp"
#include "support/json/json_text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace belay::conformance {
namespace {

using namespace std::chrono_literals;

constexpr clock::duration quick_return = 100ms;
constexpr clock::duration slowest_return = 1s;

/// Takes the best of three rounds, since a loaded machine can delay any one of them.
void time_entries(fixture& env, test_instance& instance) {
    std::map<std::string, clock::duration> least;
    const auto is_quick = [](const auto& timed) { return timed.second <= quick_return; };
    for (int round = 0; round < 3 && (round == 0 || !std::ranges::all_of(least, is_quick));
         ++round) {
        const auto record = [&](const std::string& label, clock::duration taken) {
            least[label] = round == 0 ? taken : std::min(least[label], taken);
        };
        test_session fresh(env);
        for (const sample& next : instance.samples()) {
            fresh.prepare(next);
            const running_call call = instance.start(next, fresh);
            fresh.apply_state(instance.finish(call, next));
            if (next.entry.non_blocking)
                record("its non_blocking entry for " + next.label, call.returned.get());
            record("`cancel`", instance.cancel(call.id));
        }
    }
    for (const auto& [label, taken] : least) {
        const failure slow =
            fail("{} took {:.2f} s; it must wait for nothing, and should take under {:g} s", label,
                 seconds_in(taken), seconds_in(quick_return));
        if (taken > slowest_return)
            env.found->reject(slow);
        else if (taken > quick_return)
            env.found->warn(slow);
    }
}

void check_case_answer(findings& found, const sample& asked, json::object answer) {
    const bool is_tool = asked.entry.kind == BELAY_CALL_TOOL;
    const bool is_case = asked.written && asked.entry.kind != BELAY_CALL_PREVIEW;
    const bool expects_nothing =
        is_case && asked.written->expect.empty() && asked.written->contains.empty();
    if (answer.contains("malformed"))
        return;
    if (is_tool && expects_nothing && field_or(answer, "is_error", false))
        found.warn(fail("{} gave an error, and the case expects none: {}", asked.label,
                        text_field(answer, "content")));
    if (answer.contains("failed")) {
        const std::string why(text_field(answer, "failed"));
        const failure failed = fail("it failed on {}: {}", asked.label, why);
        if (!is_case)
            return found.warn(failed);
        if (!is_tool || expects_nothing)
            return found.reject(failed);
        answer = {{"content", why}, {"is_error", true}}; // As the model would get it.
    }
    if (is_tool)
        answer.emplace("is_error", false);
    if (is_case)
        for (const std::string& unmet : unmet_expectations(*asked.written, answer))
            found.reject(fail("on {}, {}", asked.label, unmet));
}

void try_boundary_values(fixture& env) {
    using namespace std::string_literals;
    const std::pair<std::string, std::string_view> texts[]{
        {"", "empty text"},
        {"a\0b\x1b[0m\r\n\t\"\\ %s%n {}"s, "quotes and control characters"},
        {"é 登山 \U0001F9D7 \u2028 \uFFFD", "text in other scripts"},
        {std::string(std::size_t{1} << 20, 'a'), "1 MiB of text"}};
    test_instance instance(env);
    test_session fresh(env);
    for (const auto& [text, name] : texts)
        for (const auto& entry : instance.play(instance.maker().synthetic(text, name), fresh))
            if (const json::object& answer = entry.value().get_object();
                answer.contains("failed") && !answer.contains("malformed"))
                env.found->warn(fail("it failed on {}: {}", std::string(entry.key()),
                                     text_field(answer, "failed")));
    instance.destroy();
}

} // namespace

void check_completion(fixture& env) {
    env.found->watch_only(rule::completion);
    test_instance instance(env);
    time_entries(env, instance);
    instance.destroy();
}

void check_answers(fixture& env) {
    if (!has_samples(env))
        return;
    env.found->watch_only(rule::answer);
    test_instance instance(env);
    const transcript answers = instance.play();
    for (const sample& asked : instance.samples())
        check_case_answer(*env.found, asked, answers.at(asked.label).get_object());
    instance.destroy();

    std::vector<std::string> untried;
    for (const plugin::listed_tool& tool : instance.offered().tools)
        if (std::ranges::count(env.options.cases, tool.entry.name, &author_case::tool) == 0)
            untried.push_back(tool.entry.name);
    if (!untried.empty())
        env.found->note(fmt::format("no case calls {}", fmt::join(untried, ", ")));
}

void check_borrowing(fixture& env) {
    env.found->suppressing([&] { play_once(env); });
    const auto report_reads = [&] {
        for (const std::string& read : forbidden_reads())
            env.found->reject(fail("it read {}; a call's bytes have no terminator and are only "
                                   "borrowed, so copy what you keep",
                                   read));
    };
    try {
        play_once(env, {.guards_buffers = true});
    } catch (const check_aborted&) {
        report_reads(); // Most likely the cause.
        throw;
    }
    report_reads();
}

void check_tolerance(fixture& env) {
    const auto with_unknown_fields = [&](const transcript&) {
        transcript answers;
        for (const auto& entry :
             play_once(env, {.adds_unknown_fields = true,
                             .creation_label = "the creation with an unknown field"})) {
            // An answer may well quote its event.
            const bool quotes =
                support::to_json_text(entry.value()).find(unknown_key) != std::string::npos;
            if (!quotes || entry.value().get_object().contains("failed"))
                answers.insert(entry);
        }
        return answers;
    };
    expect_same_answers(
        env, [&] { return play_once(env); }, with_unknown_fields,
        "with an unknown field in the session and the payload",
        "the ABI grows by new fields, which a plugin must ignore");
    try_boundary_values(env);
}

void check_conduct(fixture& env) {
    env.found->watch_only(rule::conduct);
    play_once(env);
}

} // namespace belay::conformance
