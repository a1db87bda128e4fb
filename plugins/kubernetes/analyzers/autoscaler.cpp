#include "analyzers/rules.hpp"

namespace belay::kubernetes {

diagnosis analyze_autoscaler(const json::value& autoscaler, object_cache& /*cache*/) {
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
