#include "analyzers/rules.hpp"

namespace belay::kubernetes {
namespace {

/// Pods that do not run have no metrics, so their workload's fault is the root.
std::vector<target> failing_target(const json::value& autoscaler, object_cache& cache) {
    const std::string_view kind = text_at(autoscaler, "spec.scaleTargetRef.kind");
    if (!is_one_of(kind, {"Deployment", "StatefulSet"}) ||
        !mentions(text_at(condition_of(autoscaler, "ScalingActive"), "message"),
                  {"did not receive metrics", "no metrics returned"}))
        return {};
    const json::value* workload =
        cache.find(kind, namespace_of(autoscaler), text_at(autoscaler, "spec.scaleTargetRef.name"));
    if (!workload ||
        std::ranges::count(diagnose(*workload, cache).findings, harm::outage, &finding::harm) == 0)
        return {};
    return {target_of(*workload)};
}

} // namespace

diagnosis analyze_autoscaler(const json::value& autoscaler, object_cache& cache) {
    const auto fails = [&](std::string_view type) {
        return text_at(condition_of(autoscaler, type), "status") == "False";
    };
    const auto reason = [&](std::string_view type) {
        return text_at(condition_of(autoscaler, type), "reason");
    };
    const auto conclude = [&](std::string_view type, std::string_view subcause, harm done) {
        finding found = make_finding(
            autoscaler, cause::autoscaler_failing, subcause,
            {observe_condition(autoscaler, type), observe(autoscaler, "spec.scaleTargetRef")});
        found.harm = done;
        if (subcause == "metrics_unavailable")
            found.depends_on = failing_target(autoscaler, cache);
        return diagnosis::of(std::move(found), {});
    };
    if (fails("AbleToScale") && reason("AbleToScale").starts_with("Failed"))
        return conclude("AbleToScale",
                        reason("AbleToScale") == "FailedGetScale" ? "scale_target_missing" : "",
                        harm::degraded);
    // It stands by while its target is scaled to zero.
    if (reason("ScalingActive") == "ScalingDisabled")
        return {};
    if (fails("ScalingActive"))
        return conclude("ScalingActive",
                        reason("ScalingActive").starts_with("FailedGet") ? "metrics_unavailable"
                                                                         : "",
                        harm::degraded);
    if (condition_holds(autoscaler, "ScalingLimited") &&
        reason("ScalingLimited") == "TooManyReplicas")
        return conclude("ScalingLimited", "at_max_replicas", harm::none);
    return condition_holds(autoscaler, "ScalingActive")
               ? diagnosis::healthy({cause::autoscaler_failing})
               : diagnosis();
}

} // namespace belay::kubernetes
