// Checks 18 and 19: calls that meet a cancellation, each other, or the end of their instance.
#include "conformance/checks.hpp"
#include "conformance/trial.hpp"

namespace belay::conformance {
namespace {

using namespace std::chrono_literals;

constexpr clock::duration midway = 30ms;
constexpr clock::duration longest_wind_down = 2s;
constexpr std::size_t copies_at_once = 4;

/// A `cancel` that comes before `start` has noted the call is rightly ignored, so it is repeated.
void cancel_until_complete(bench& on, trial& instance, const running_call& call) {
    on.found->step("cancelling " + call.label);
    const auto began = clock::now();
    do {
        instance.cancel(call.id);
        instance.cancel(call.id);
        if (clock::now() - began > longest_wind_down && !on.tested.in_process &&
            !recording_host::completion_of(call.id))
            throw obstacle{
                rule::of_this_check,
                fmt::format("{} still ran {:g} s after `cancel`; a cancelled call must complete "
                            "within the grace period of {} ms",
                            call.label, seconds_in(longest_wind_down),
                            plugin::grace_period.count())};
    } while (!recording_host::completion_of(call.id, midway));
    if (clock::now() - began > plugin::grace_period + midway)
        on.found->warn(
            fail("{} outlasted the grace period of {} ms after `cancel`; the host would have "
                 "answered for it",
                 call.label, plugin::grace_period.count()));
}

transcript play_after_cancelling(bench& on) {
    trial instance(on);
    for (const clock::duration delay : {clock::duration(), midway}) {
        session cut_short(on, "cancelled");
        for (const sample& next : instance.samples()) {
            cut_short.prepare(next);
            const running_call call = instance.start(next, cut_short);
            if (!recording_host::completion_of(call.id, delay))
                cancel_until_complete(on, instance, call);
            cut_short.take_in(instance.finish(call, next));
            on.found->step("cancelling " + call.label + " after its completion");
            instance.cancel(call.id);
        }
    }
    on.found->step("cancelling a call that it never got");
    instance.cancel(UINT64_MAX);
    transcript answers = instance.play();
    instance.destroy();
    return answers;
}

using started_calls = std::vector<std::pair<running_call, sample>>;

started_calls start_together(trial& instance, const session& within, bool only_reads) {
    started_calls calls;
    const std::vector<sample> samples = instance.samples();
    for (std::size_t copy = 0; copy < copies_at_once; ++copy)
        for (const sample& next : samples)
            if (next.only_reads == only_reads)
                calls.emplace_back(instance.start(next, within), next);
    return calls;
}

/// After the samples have been played once, the answers of those that only read, one at a time.
transcript ask_in_turn(bench& on) {
    trial instance(on);
    session settled(on);
    instance.play(instance.samples(), settled);
    transcript answers;
    for (const sample& next : instance.samples())
        if (next.only_reads)
            answers[next.label] = instance.finish(instance.start(next, settled), next);
    instance.destroy();
    return answers;
}

/// The same all at once, with the answers that are not the usual ones.
transcript ask_together(bench& on, const transcript& usual) {
    trial instance(on);
    session settled(on);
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

/// How each sample that only reads changes the state of a new session, and of one that has state.
/// Without `usual` the calls run in turn. With it they overlap, and only unusual changes are given.
transcript change_two_states(bench& on, const transcript* usual) {
    trial instance(on);
    const session fresh(on, "fresh");
    session used(on, "used");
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

void close_with_work_pending(bench& on) {
    trial instance(on);
    const session closing(on, "closing");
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
            on.found->reject(fail("`destroy` returned while {} was pending; it must first see each "
                                  "call to its completion",
                                  call.label));
}

} // namespace

void check_cancelling(bench& on) {
    if (has_samples(on))
        expect_same_answers(
            on, [&] { return play_once(on); },
            [&](const transcript&) { return play_after_cancelling(on); },
            "after other calls were cancelled", "`cancel` must touch only the call that it names");
}

void check_overlapping(bench& on) {
    if (!has_samples(on))
        return;
    expect_same_answers(
        on, [&] { return ask_in_turn(on); },
        [&](const transcript& usual) { return ask_together(on, usual); }, "beside other calls",
        "calls run side by side, and each must get its own answer");
    expect_same_answers(
        on, [&] { return change_two_states(on, nullptr); },
        [&](const transcript& usual) { return change_two_states(on, &usual); },
        "beside calls of another session",
        "a call's change of state must follow from its own session's `state` alone");
    close_with_work_pending(on);
}

} // namespace belay::conformance
