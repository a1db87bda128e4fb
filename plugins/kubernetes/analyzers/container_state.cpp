// From a container's state to the rule that applies.
#include "analyzers/rules.hpp"

namespace belay::kubernetes {
namespace {

using std::chrono::seconds;

constexpr cause_set exit_causes{cause::oom_killed, cause::app_crash, cause::liveness_probe_failing};

diagnosis no_fault() {
    return {.ruled_out = container_causes};
}

/// Whether a probe may have ended this run with no event to show it. On SIGTERM nginx exits
/// with 0, npm with 1, and Go programs with 2, as they do on a panic.
bool may_be_probe_kill(container& one, const std::string& run) {
    if (!one.outlived_probe(run))
        return false;
    if (!one.has_all_events() || (one.exit_code(run) == 0 && one.events()->empty()))
        return true;
    const event* kill = one.own_event("Killing", {" probe"});
    return kill && (one.exit_code(run) == 2 ||
                    (kill->count > 1 && kill->time + 1h > time_at(one.status, run + ".startedAt")));
}

diagnosis diagnose_ended(container& one, const std::string& run) {
    const std::string_view reason = text_at(one.status, run + ".reason");
    const std::string_view message = text_at(one.status, run + ".message");
    evidence seen{one.observe_run(run), one.status_field(run + ".message")};

    if (reason == "OOMKilled") {
        seen.push_back(one.memory_limit());
        const bool limited = !seen.back().value.empty();
        return diagnosis::of(
            one.found(cause::oom_killed, limited ? "memory_limit" : "", std::move(seen)),
            container_causes);
    }
    if (is_one_of(reason, {"StartError", "ContainerCannotRun"}))
        return diagnose_failed_start(one, message, std::move(seen));
    if (!value_at(one.spec, "lifecycle.postStart").is_null()) {
        // The kubelet then stops the container, which may exit with any code.
        const event* hook = one.own_event("FailedPostStartHook", {""});
        if (hook && hook->time + 1h > time_at(one.status, run + ".startedAt")) {
            seen.insert(seen.begin(), {observe(*hook), one.spec_field("lifecycle")});
            return diagnosis::of(
                one.found(cause::start_blocked, "post_start_hook_failed", std::move(seen)),
                container_causes - cause_set{cause::app_crash});
        }
        if (!one.has_all_events())
            return one.inconclusive(std::move(seen), {});
    }
    if (const event* kill = probe_kill(one, run))
        return diagnose_probe_kill(one, *kill, std::move(seen));
    // An exit code does not tell who sent the signal, or what became of a node that restarted.
    if (may_be_probe_kill(one, run) || one.was_signalled(run) ||
        is_one_of(reason, {"Unknown", "ContainerStatusUnknown"}))
        return one.inconclusive(std::move(seen), container_causes - exit_causes);
    return diagnose_exit(one, run, std::move(seen));
}

diagnosis diagnose_waiting(container& one) {
    const std::string_view reason = text_at(one.status, "state.waiting.reason");
    const std::string_view message = text_at(one.status, "state.waiting.message");
    if (is_one_of(reason, {"ContainerCreating", "PodInitializing"}))
        return no_fault();
    evidence seen{one.status_field("state.waiting.reason"),
                  one.status_field("state.waiting.message")};

    if (is_one_of(reason,
                  {"ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull",
                   "RegistryUnavailable", "ImageInspectError", "SignatureValidationFailed"}))
        return diagnose_image(one, std::move(seen));
    if (is_one_of(reason,
                  {"CreateContainerConfigError", "CreateContainerError", "RunContainerError"})) {
        const event* why = message.empty() ? one.own_event("Failed", {"Error: "}) : nullptr;
        if (why)
            seen.push_back(observe(*why));
        return diagnose_failed_start(one, why ? why->message : message, std::move(seen));
    }
    if (reason == "PostStartHookError")
        return diagnosis::of(one.found(cause::start_blocked, "post_start_hook_failed", seen), {});
    if (one.has_run())
        return diagnose_ended(one, previous_run);
    return diagnosis::inconclusive(std::move(seen),
                                   reason == "CrashLoopBackOff" ? start_causes : cause_set());
}

diagnosis diagnose_terminated(container& one) {
    const std::string_view own_policy = text_at(one.spec, "restartPolicy");
    const std::string_view policy =
        own_policy.empty() && !one.init ? text_at(one.pod, "spec.restartPolicy") : own_policy;
    const bool must_run = policy == "Always" || (policy.empty() && !one.init);
    const bool pod_ended = has_finished(one.pod);
    // The kubelet stops sidecars when the pod is done.
    if ((one.init && must_run && pod_ended) ||
        (one.exit_code(current_run) == 0 && (pod_ended || !must_run)))
        return no_fault();
    return diagnose_ended(one, current_run);
}

/// What a running container's restarts indicate.
enum class restart_pattern : std::uint8_t {
    recovered,
    unknown,
    occasional, ///< It may go on, but the container serves nearly all the time.
    loop,
};

bool was_oom_killed(const container& one) {
    return text_at(one.status, previous_run + ".reason") == "OOMKilled";
}

/// For a container whose last run, or whose present one, is longer than the kubelet's back-off.
restart_pattern pattern_of_long_runs(const container& one, seconds last_run) {
    // Restarts that are days apart come from upgrades and reboots.
    if (one.restarts() < 3 || age_of(one.pod, one.cache) / one.restarts() > 48h || last_run > 48h)
        return restart_pattern::recovered;
    return was_oom_killed(one) ? restart_pattern::loop : restart_pattern::occasional;
}

/// The kubelet makes a new sandbox for each pod when its node restarts.
bool may_follow_reboot(container& one) {
    const event* recreated = one.own_event("SandboxChanged", {""});
    return !one.has_all_events() ||
           (recreated && recreated->time >= time_at(one.status, previous_run + ".finishedAt"));
}

/// For a container that is ready now. It has recovered once it has run much longer than its last
/// run did. If a limit or a probe killed it, that can happen again, so it must run longer still.
restart_pattern pattern_of_ready(container& one, seconds last_run) {
    const bool killed = was_oom_killed(one) || probe_kill(one, previous_run);
    const auto up = one.uptime();
    // One restart is no pattern, but it is too early to call the container recovered.
    const bool has_just_failed = up && *up < 10min && (was_oom_killed(one) || last_run > 10min);
    if (has_just_failed && !killed && may_follow_reboot(one))
        return restart_pattern::unknown;
    if (has_just_failed && (one.restarts() < 2 || last_run > 10min))
        return std::max(restart_pattern::occasional, pattern_of_long_runs(one, last_run));
    if (one.restarts() < 2 || up > std::max<seconds>(3 * last_run, killed ? 10min : 1min))
        return restart_pattern::recovered;
    if (last_run > 10min || up > 10min)
        return pattern_of_long_runs(one, last_run);
    if (killed && (one.restarts() > 2 || !was_oom_killed(one)))
        return restart_pattern::loop;
    // It failed at start-up, perhaps waiting for another service, and has now run for longer.
    if (!killed && up > 3 * last_run + 5s)
        return restart_pattern::unknown;
    if (one.restarts() > 2 && up)
        return restart_pattern::loop;
    // Here there are few restarts, or the uptime is unknown because the start is later than the
    // snapshot's clock. Events expire after an hour, so a back-off event proves a recent restart.
    if (!one.own_event("BackOff", {"restarting"}))
        return one.has_all_events() ? restart_pattern::recovered : restart_pattern::unknown;
    if (killed || (one.restarts() > 2 && last_run > 5s))
        return restart_pattern::loop;
    return up ? restart_pattern::occasional : restart_pattern::unknown;
}

/// Whether a running container is only between two failures.
restart_pattern pattern_of(container& one) {
    if (!one.has_run() || one.restarts() == 0)
        return restart_pattern::recovered;
    const seconds last_run = one.run_time(previous_run).value_or(0s);
    const event* probed = one.own_event("Unhealthy", {"Liveness probe failed"});
    if (probed && probed->time > time_at(one.status, "state.running.startedAt") &&
        probed->time + 10min > one.cache.now() && probe_kill(one, previous_run))
        return restart_pattern::loop;
    if (one.is_ready())
        return pattern_of_ready(one, last_run);
    // After ten minutes the kubelet itself forgets the back-off.
    const seconds proof = last_run > 1h ? 3min : std::clamp<seconds>(2 * last_run, 3min, 10min);
    if (const auto up = one.uptime())
        return *up > proof ? restart_pattern::recovered : restart_pattern::loop;
    if (one.own_event("BackOff", {"restarting"}) || probe_kill(one, previous_run))
        return restart_pattern::loop;
    return one.has_all_events() ? restart_pattern::recovered : restart_pattern::unknown;
}

diagnosis diagnose_running(container& one) {
    const restart_pattern pattern = pattern_of(one);
    if (pattern == restart_pattern::unknown)
        return one.inconclusive({one.observe_run(previous_run)}, start_causes);
    const bool awaits_readiness =
        one.has("readinessProbe") && value_at(one.status, "started") != false;
    const bool restarting = one.has_run() && !one.is_ready() && !awaits_readiness && !one.init;
    if (pattern != restart_pattern::recovered || restarting) {
        diagnosis ended = diagnose_ended(one, previous_run);
        if (pattern == restart_pattern::occasional)
            for (finding& found : ended.findings)
                found.harm = harm::latent;
        return ended;
    }
    if (one.is_ready())
        return diagnose_flapping(one);
    if (one.init && text_at(one.spec, "restartPolicy") != "Always")
        return diagnose_waiting_init(one);
    return awaits_readiness ? diagnose_unready(one) : no_fault();
}

} // namespace

diagnosis diagnose_container(container& one) {
    if (value_at(one.status, "state.running").is_object())
        return diagnose_running(one);
    if (value_at(one.status, "state.terminated").is_object())
        return diagnose_terminated(one);
    return diagnose_waiting(one);
}

} // namespace belay::kubernetes
