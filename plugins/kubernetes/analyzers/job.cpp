// Jobs and CronJobs.
#include "analyzers/rules.hpp"

#include "engine/fixes.hpp"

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

} // namespace

diagnosis analyze_job(const json::value& job, object_cache& cache) {
    if (condition_holds(job, "Complete"))
        return diagnosis::healthy(pod_causes | cause_set{cause::job_failed, cause::suspended});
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
    for (const json::value* job : jobs) {
        const bool ended = condition_holds(*job, "Complete") || condition_holds(*job, "Failed");
        if (condition_holds(*job, "Failed") && succeeded > started_at(job))
            break;
        const diagnosis& own = diagnose(*job, cache);
        found.merge(own);
        found.looks_healthy = own.looks_healthy;
        found.ruled_out = job == jobs.front() ? own.ruled_out : found.ruled_out & own.ruled_out;
        if (ended)
            break;
    }
    if (!cache.list("Job", namespace_of(cron_job)).is_complete()) {
        found.looks_healthy = false;
        found.ruled_out = {};
    }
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
