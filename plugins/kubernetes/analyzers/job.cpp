// Jobs and CronJobs.
#include "analyzers/rules.hpp"

#include "engine/fixes.hpp"

#include <re2/re2.h>

namespace belay::kubernetes {
namespace {

bool is_suspended(const json::value& object) {
    return true_at(object, "spec.suspend");
}

/// People and queues suspend Jobs on purpose, so it is a warning.
finding suspension_of(const json::value& object) {
    finding found =
        make_finding(object, cause::suspended, "job_suspended", {observe(object, "spec.suspend")});
    found.harm = harm::none;
    offer_fix(found, object,
              {"Resume it, unless it was suspended on purpose.", {{"/spec/suspend", false}}},
              is_suspended);
    return found;
}

std::optional<instant> started_at(const json::value* job) {
    const auto started = time_at(*job, "status.startTime");
    return started ? started : time_at(*job, "metadata.creationTimestamp");
}

diagnosis diagnose_failed_job(const json::value& job, const pod_tally& pods, object_cache& cache) {
    diagnosis found = pods.failed.empty() ? diagnosis() : diagnose(*pods.failed.back(), cache);
    const json::value& failed = condition_of(job, "Failed");
    static const subcause_keywords reasons[]{{"deadline_exceeded", {"DeadlineExceeded"}},
                                             {"backoff_limit", {"BackoffLimitExceeded"}}};
    finding own = make_finding(
        cache.top_owner(job), cause::job_failed, subcause_in(text_at(failed, "reason"), reasons),
        {observe_condition(job, "Failed"), observe(job, "spec.activeDeadlineSeconds")});
    own.is_symptom = !found.findings.empty();
    found.add(std::move(own));
    found.unhealthy = true;
    const auto since = time_at(failed, "lastTransitionTime");
    if (!cache.owner_of(job) && since && *since + 24h < cache.now())
        for (finding& one : found.findings)
            one.harm = harm::none;
    return found;
}

/// A pod ends only when all its containers have, also those that a webhook has added.
std::optional<finding> lingering_sidecar(const json::value& job, const json::value& pod,
                                         object_cache& cache) {
    const json::array& own = list_at(pod_spec(job), "containers");
    evidence seen;
    std::string sidecar;
    for (const json::value& status : list_at(pod, "status.containerStatuses")) {
        const container one(pod, status, false, cache);
        if (item_with(own, "name", one.name).is_object()) {
            const auto finished = time_at(status, current_run + ".finishedAt");
            if (!finished || *finished + 2min > cache.now() || one.exit_code(current_run) != 0)
                return std::nullopt;
            seen.push_back(one.observe_run(current_run));
        } else if (value_at(status, "state.running").is_object()) {
            sidecar = one.name;
            seen.push_back(one.status_field("state.running"));
        }
    }
    if (own.empty() || sidecar.empty())
        return std::nullopt;
    finding found = pod_finding(pod, cache, cause::job_stalled, "sidecar_running", std::move(seen));
    found.detail = "container " + sidecar;
    return found;
}

/// An upper bound on the time between two runs. Nothing for a schedule that names months.
std::optional<std::chrono::minutes> longest_interval(const json::value& cron_job) {
    const std::string schedule(text_at(cron_job, "spec.schedule"));
    static const RE2 every_few_minutes(R"(\*(?:/([1-5]?\d))?(?: +[*?]){4})");
    if (std::string step; RE2::FullMatch(schedule, every_few_minutes, &step))
        return std::chrono::minutes(step.empty() ? 1 : std::stoi(step));
    static const std::pair<RE2, std::chrono::hours> bounds[]{
        {R"(@hourly|\S+( +[*?]){4})", 1h},
        {R"(@daily|@midnight|\S+ +\S+( +[*?]){3})", 25h},
        {R"(@weekly|\S+ +\S+( +[*?]){2} +\S+)", 7 * 24h + 1h},
        {R"(@monthly|\S+ +\S+ +\S+ +[*?] +\S+)", 62 * 24h}};
    for (const auto& [form, bound] : bounds)
        if (RE2::FullMatch(schedule, form))
            return bound;
    return std::nullopt;
}

/// A CronJob that has let a time of its schedule pass.
diagnosis diagnose_missed_runs(const json::value& cron_job, object_cache& cache) {
    const auto last = time_at(cron_job, "status.lastScheduleTime");
    const auto interval = longest_interval(cron_job);
    if (!last || !interval || *last + *interval + 5min > cache.now() || is_suspended(cron_job))
        return {};
    evidence seen{observe(cron_job, "status.lastScheduleTime"), observe(cron_job, "spec.schedule")};
    const json::array& active = list_at(cron_job, "status.active");
    if (active.empty() || text_at(cron_job, "spec.concurrencyPolicy") != "Forbid")
        return diagnosis::inconclusive(std::move(seen));
    seen.push_back(observe(cron_job, "spec.concurrencyPolicy"));
    finding found = make_finding(cron_job, cause::job_stalled, "previous_run_active", seen);
    found.detail = fmt::format("Job {}", text_at(active.front(), "name"));
    // The policy is there so that a long run may take the place of the next.
    const bool may_end_soon =
        *last + std::max<std::chrono::minutes>(3 * *interval, 3h) > cache.now();
    found.harm = may_end_soon ? harm::latent : harm::outage;
    return diagnosis::of(std::move(found), {});
}

/// Whether runs keep starting and none succeeds, as when each hangs and is replaced by the next.
bool has_stopped_succeeding(const json::value& cron_job) {
    const auto succeeded = time_at(cron_job, "status.lastSuccessfulTime");
    const auto interval = longest_interval(cron_job);
    return succeeded && interval &&
           time_at(cron_job, "status.lastScheduleTime") > *succeeded + 2 * *interval + 5min;
}

} // namespace

diagnosis analyze_job(const json::value& job, object_cache& cache) {
    if (condition_holds(job, "Complete"))
        return diagnosis::healthy(
            pod_causes | cause_set{cause::job_failed, cause::job_stalled, cause::suspended});
    if (is_suspended(job))
        return diagnosis::of(suspension_of(job), {cause::job_failed});
    const pod_tally pods = tally_pods(job, true, cache);
    if (condition_holds(job, "Failed"))
        return diagnose_failed_job(job, pods, cache);

    // A Job that still runs may be working or hanging, so it is never found healthy.
    diagnosis found = pods.problems;
    if (pods.live == 0) {
        found.ruled_out = {};
        if (number_at(job, "status.active") == 0)
            found.merge(diagnose_admission(job, cache));
    }
    for (const json::value* pod : cache.owned_by(job, "Pod"))
        if (auto lingering = lingering_sidecar(job, *pod, cache))
            found.add(std::move(*lingering));
    const bool keeps_failing = pods.failed.size() > 1 && number_at(job, "status.succeeded") == 0;
    if (found.findings.empty() && !pods.failed.empty() && (pods.live == 0 || keeps_failing))
        found.merge(diagnose(*pods.failed.back(), cache));
    if (const auto started = started_at(&job);
        !found.has_problems() && started && *started + 24h < cache.now())
        found.unexplained.emplace_back(title_of(job), "not finished, and started at",
                                       time_text(*started));
    found.rule_out({cause::job_failed, cause::suspended});
    return found;
}

diagnosis analyze_cron_job(const json::value& cron_job, object_cache& cache) {
    objects jobs = cache.owned_by(cron_job, "Job");
    std::ranges::sort(jobs, std::greater(), started_at);
    const auto succeeded = time_at(cron_job, "status.lastSuccessfulTime");

    // Judge the latest Job, and the earlier ones back to the first that has finished.
    diagnosis found;
    bool active_job_fails = false;
    for (const json::value* job : jobs) {
        const bool ended = condition_holds(*job, "Complete") || condition_holds(*job, "Failed");
        if (condition_holds(*job, "Failed") && succeeded > started_at(job))
            break;
        const diagnosis& own = diagnose(*job, cache);
        found.merge(own);
        found.looks_healthy = own.looks_healthy;
        active_job_fails |= !ended && !own.findings.empty();
        found.ruled_out = job == jobs.front() ? own.ruled_out : found.ruled_out & own.ruled_out;
        if (ended)
            break;
    }
    if (!cache.list("Job", namespace_of(cron_job)).is_complete()) {
        found.looks_healthy = false;
        found.ruled_out = {};
    }
    diagnosis missed = diagnose_missed_runs(cron_job, cache);
    for (finding& one : missed.findings)
        one.is_symptom = active_job_fails;
    found.merge(missed);
    if (!found.has_problems() && has_stopped_succeeding(cron_job))
        found.unexplained.push_back(observe(cron_job, "status.lastSuccessfulTime"));
    const auto events = cache.events_of(cron_job);
    const event* warning = last_event(events, [&](const event& one) {
        return one.time > succeeded && one.time + 1h > cache.now() &&
               (one.warning || one.reason == "JobAlreadyActive");
    });
    if (warning)
        found.unexplained.push_back(observe(*warning));
    if (auto gap = cache.missing_events(cron_job))
        found.gaps.push_back(std::move(*gap));
    if (is_suspended(cron_job))
        found.add(suspension_of(cron_job));
    found.rule_out({cause::suspended});
    return found;
}

} // namespace belay::kubernetes
