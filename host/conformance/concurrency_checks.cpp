// Checks 18 and 19: cancellation, parallel calls, and `destroy` with calls pending.
#include "conformance/checks.hpp"
#include "conformance/test_instance.hpp"

namespace belay::conformance {
namespace {

using namespace std::chrono_literals;

constexpr clock::duration midway = 30ms;
constexpr clock::duration longest_cancellation = 2s;
constexpr std::size_t copies_at_once = 4;

/// A plugin may ignore a `cancel` that arrives before `start` has registered the call, so repeat
/// it.
void cancel_until_complete(fixture& env, test_instance& instance, const running_call& call) {
    env.found->step("cancelling " + call.label);
    const auto began = clock::now();
    do {
        instance.cancel(call.id);
        instance.cancel(call.id);
        if (clock::now() - began > longest_cancellation && !env.options.in_process &&
            !recording_host::completion_of(call.id))
            throw check_aborted{
                rule::of_this_check,
                fmt::format("{} still ran {:g} s after `cancel`; a cancelled call must complete "
                            "within the grace period of {} ms",
                            call.label, seconds_in(longest_cancellation),
                            plugin::grace_period.count())};
    } while (!recording_host::completion_of(call.id, midway));
    if (clock::now() - began > plugin::grace_period + midway)
        env.found->warn(
            fail("{} exceeded the grace period of {} ms after `cancel`; the host would have "
                 "answered for it",
                 call.label, plugin::grace_period.count()));
}

transcript play_after_cancelling(fixture& env) {
    test_instance instance(env);
    for (const clock::duration delay : {clock::duration(), midway}) {
        test_session cut_short(env, "cancelled");
        for (const sample& next : instance.samples()) {
            cut_short.prepare(next);
            const running_call call = instance.start(next, cut_short);
            if (!recording_host::completion_of(call.id, delay))
                cancel_until_complete(env, instance, call);
            cut_short.apply_state(instance.finish(call, next));
            env.found->step("cancelling " + call.label + " after its completion");
            instance.cancel(call.id);
        }
    }
    env.found->step("cancelling a call that it never got");
    instance.cancel(UINT64_MAX);
    transcript answers = instance.play();
    instance.destroy();
    return answers;
}

using started_calls = std::vector<std::pair<running_call, sample>>;

started_calls start_together(test_instance& instance, const test_session& within, bool only_reads) {
    started_calls calls;
    const std::vector<sample> samples = instance.samples();
    for (std::size_t copy = 0; copy < copies_at_once; ++copy)
        for (const sample& next : samples)
            if (next.only_reads == only_reads)
                calls.emplace_back(instance.start(next, within), next);
    return calls;
}

/// Plays the samples once, then repeats the read-only ones sequentially and returns their answers.
transcript read_sequentially(fixture& env) {
    test_instance instance(env);
    test_session settled(env);
    instance.play(instance.samples(), settled);
    transcript answers;
    for (const sample& next : instance.samples())
        if (next.only_reads)
            answers[next.label] = instance.finish(instance.start(next, settled), next);
    instance.destroy();
    return answers;
}

/// The same in parallel. Returns only the answers that differ from `usual`.
transcript read_in_parallel(fixture& env, const transcript& usual) {
    test_instance instance(env);
    test_session settled(env);
    instance.play(instance.samples(), settled);
    transcript answers;
    for (const bool only_reads : {true, false})
        for (const auto& [call, asked] : start_together(instance, settled, only_reads))
            if (const json::object answer = instance.finish(call, asked);
                answer != object_field(usual, asked.label))
                answers[asked.label] = answer;
    instance.destroy();
    return answers;
}

json::object state_changes_in(const json::object& answer) {
    json::object changes;
    for (const char* key : {"state", "state_if_run", "failed"})
        if (const json::value* value = answer.if_contains(key))
            changes[key] = *value;
    return changes;
}

/// The state changes of each read-only sample, in a new session and in one that has state. Without
/// `usual` the calls run sequentially. With it they overlap, and only the differences are returned.
transcript change_two_states(fixture& env, const transcript* usual) {
    test_instance instance(env);
    const test_session fresh(env, "fresh");
    test_session used(env, "used");
    instance.play(instance.samples(), used);
    transcript changes;
    for (const sample& next : instance.samples()) {
        if (!next.only_reads || used.state.empty())
            continue;
        std::vector<std::pair<running_call, std::string>> calls;
        for (std::size_t copy = 0; copy < (usual ? copies_at_once : 2); ++copy) {
            const bool is_fresh = copy % 2 == 0;
            calls.emplace_back(instance.start(next, is_fresh ? fresh : used),
                               fmt::format("the state after {} in {} session", next.label,
                                           is_fresh ? "a new" : "an older"));
            if (!usual)
                changes[calls.back().second] =
                    state_changes_in(instance.finish(calls.back().first, next));
        }
        for (const auto& [call, label] : std::span(calls).first(usual ? calls.size() : 0))
            if (const json::object change = state_changes_in(instance.finish(call, next));
                change != object_field(*usual, label))
                changes[label] = change;
    }
    instance.destroy();
    return changes;
}

void close_with_work_pending(fixture& env) {
    test_instance instance(env);
    const test_session closing(env, "closing");
    std::vector<running_call> calls;
    for (const sample& next : instance.samples()) {
        closing.prepare(next);
        calls.push_back(instance.start(next, closing));
    }
    for (const running_call& call : calls)
        instance.cancel(call.id);
    for (const running_call& call : calls)
        instance.wait_for_return(call);
    instance.destroy();
    for (const running_call& call : calls)
        if (!recording_host::completion_of(call.id))
            env.found->reject(
                fail("`destroy` returned while {} was pending; it must complete every call first",
                     call.label));
}

} // namespace

void check_cancelling(fixture& env) {
    if (has_samples(env))
        expect_same_answers(
            env, [&] { return play_once(env); },
            [&](const transcript&) { return play_after_cancelling(env); },
            "after other calls were cancelled", "`cancel` must touch only the call that it names");
}

void check_overlapping(fixture& env) {
    if (!has_samples(env))
        return;
    expect_same_answers(
        env, [&] { return read_sequentially(env); },
        [&](const transcript& usual) { return read_in_parallel(env, usual); },
        "in parallel with other calls", "calls run in parallel, and each must get its own answer");
    expect_same_answers(
        env, [&] { return change_two_states(env, nullptr); },
        [&](const transcript& usual) { return change_two_states(env, &usual); },
        "in parallel with another session's calls",
        "a call's change of state must follow from its own session's `state` alone");
    close_with_work_pending(env);
}

} // namespace belay::conformance
