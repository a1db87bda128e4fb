// Whether a probe fails, by the kubelet's events. probe_faults.cpp tells why.
#include "analyzers/rules.hpp"

namespace belay::kubernetes {
namespace {

using log_use = object_cache::log_use;

constexpr std::int64_t flapping_failures = 30;

/// An `exec` probe's event holds the command's output, which may be a database's refusal.
diagnosis diagnose_probe_output(container& one, const event* failure) {
    diagnosis found;
    const log_digest output = one.cache.signatures().digest(failure ? failure->message : "");
    if (failure && !output.failures.empty() && output.failures.front().is_database_refusal()) {
        finding refusal =
            database_finding(one.pod, one.name, output.failures.front(), {}, one.cache);
        refusal.seen.insert(refusal.seen.begin(), observe(*failure));
        found.add(std::move(refusal));
    }
    return found;
}

/// A misconfigured probe is the root cause. Otherwise the probe's output or the log may show one.
diagnosis with_cause_behind(container& one, finding found, const event* failure,
                            const reading<log_digest>& log) {
    if (found.subcause.starts_with("probe_wrong") || found.subcause == "probe_too_early")
        return diagnosis::of(std::move(found), container_causes);
    const diagnosis output = diagnose_probe_output(one, failure);
    found.is_symptom = output.has_problems();
    diagnosis all = with_calls(one, std::move(found), log);
    all.merge(output);
    return all;
}

/// Whether the run ended just when the probe would first have killed it.
bool ended_at_probe_deadline(const container& one, const std::string& run, const event& kill) {
    const json::value& probe =
        value_at(one.spec, mentions(kill.message, {"startup"}) ? "startupProbe" : "livenessProbe");
    const std::chrono::seconds period(number_at(probe, "periodSeconds", 10));
    const auto lasted = one.run_time(run);
    return lasted && *lasted >= probe_window(probe) && *lasted <= probe_window(probe) + period + 5s;
}

/// In every rollout, new pods refuse their first probes, or answer that they are unavailable.
bool is_still_starting(const container& one, const event& failure) {
    const auto started = time_at(one.status, "state.running.startedAt");
    return one.restarts() == 0 && started > one.cache.now() - 1min &&
           mentions(failure.message,
                    {"connection refused", "failed to connect", "statuscode: 503", "NOT_SERVING"});
}

} // namespace

const event* probe_kill(container& one, const std::string& run) {
    const auto started = time_at(one.status, run + ".startedAt");
    const bool stopped =
        one.was_signalled(run) || (one.exit_code(run) == 0 && one.outlived_probe(run));
    if (const event* kill =
            one.own_event("Killing", {"failed liveness probe", "failed startup probe"})) {
        // The kubelet rate-limits a pod's events, so in a long loop the last is of an earlier run.
        const bool repeats =
            stopped || (kill->count > 2 && ended_at_probe_deadline(one, run, *kill));
        if (kill->time > started || (repeats && kill->time + 1h > started))
            return kill;
    }
    // A probe also fails when the program is dying by itself, so this alone needs a sign that it
    // was stopped.
    const event* failed =
        one.own_event("Unhealthy", {"Liveness probe failed", "Startup probe failed"});
    return failed && failed->time >= started && stopped && one.outlived_probe(run) ? failed
                                                                                   : nullptr;
}

diagnosis diagnose_probe_kill(container& one, const event& kill, evidence seen) {
    const std::string field = mentions(kill.message, {"startup probe", "Startup probe"})
                                  ? "startupProbe"
                                  : "livenessProbe";
    const event* failure = one.own_event("Unhealthy", {probe_title(field)});
    if (failure != &kill)
        seen.insert(seen.begin(), observe(kill));
    const auto& killed_run =
        one.cache.log(one.pod, one.name, one.has_run() ? log_use::previous : log_use::current);
    // The runtime may have removed that log.
    const auto& log = killed_run ? killed_run : one.cache.log(one.pod, one.name, log_use::current);
    return with_cause_behind(one, probe_finding(one, field, failure, log, std::move(seen)), failure,
                             log);
}

diagnosis diagnose_unready(container& one) {
    const event* failure = one.own_event("Unhealthy", {"Readiness probe"});
    if (failure && failure->time < time_at(one.status, "state.running.startedAt"))
        failure = nullptr;
    evidence seen{one.status_field("ready")};
    if (!failure) {
        seen.push_back(one.status_field("state.running.startedAt"));
        // Events expire, but a probe that had passed in all this time would have made it ready.
        const std::chrono::seconds delay(number_at(one.spec, "readinessProbe.initialDelaySeconds"));
        if (!one.events() || !(one.uptime() > delay + 5min))
            return one.inconclusive(std::move(seen),
                                    container_causes - cause_set{cause::readiness_probe_failing});
    }
    const auto& log = one.cache.log(one.pod, one.name, log_use::current);
    finding found = probe_finding(one, "readinessProbe", failure, log, std::move(seen));
    if (failure && is_one_of(found.subcause, {"", "reports_unhealthy"}) &&
        is_still_starting(one, *failure))
        found.harm = harm::latent;
    return with_cause_behind(one, std::move(found), failure, log);
}

diagnosis diagnose_flapping(container& one) {
    const event* failure = one.has("readinessProbe")
                               ? one.own_event("Unhealthy", {"Readiness probe failed"})
                               : nullptr;
    if (!failure || failure->count < flapping_failures || failure->time + 5min < one.cache.now() ||
        failure->time - 30min < time_at(one.status, "state.running.startedAt"))
        return {.ruled_out = container_causes};
    // The kubelet counts for as long as the pod lives, so rare failures add up too.
    if (failure->first_seen && (failure->time - *failure->first_seen) / failure->count > 10min) {
        if (time_at(condition_of(one.pod, "Ready"), "lastTransitionTime") < one.cache.now() - 10min)
            return {.ruled_out = container_causes};
        return one.inconclusive({observe(*failure)},
                                container_causes - cause_set{cause::readiness_probe_failing});
    }
    finding found = one.found(cause::readiness_probe_failing, "probe_flapping",
                              {observe(*failure), one.spec_field("readinessProbe")});
    return with_cause_behind(one, std::move(found), failure,
                             one.cache.log(one.pod, one.name, log_use::routine));
}

} // namespace belay::kubernetes
