#include "analyzers/rules.hpp"

namespace belay::kubernetes {
namespace {

/// Many kinds are not `Ready` once they have finished, or while their spec turns them off.
bool is_stopped_on_purpose(const json::value& object, const json::value& condition) {
    return true_at(object, "spec.suspend") || true_at(object, "spec.paused") ||
           value_at(object, "spec.running") == false || value_at(object, "spec.replicas") == 0 ||
           mentions(text_at(condition, "reason"), {"Completed", "Succeeded"});
}

} // namespace

diagnosis analyze_conditions(const json::value& object, object_cache& cache) {
    struct adverse {
        std::string_view type;
        std::string_view status;
        std::string_view subcause;
    };
    constexpr adverse conditions[]{{"Stalled", "True", "stalled"},
                                   {"Failed", "True", "stalled"},
                                   {"Degraded", "True", "degraded"},
                                   {"Ready", "False", "not_ready"},
                                   {"Available", "False", "not_ready"}};
    for (const adverse& one : conditions) {
        const json::value& condition = condition_of(object, one.type);
        if (text_at(condition, "status") != one.status)
            continue;
        finding found = make_finding(object, cause::condition_failing, one.subcause,
                                     {observe_condition(object, one.type)});
        found.detail = text_at(condition, "reason");
        // A controller also sets such a condition while it is still reconciling.
        const auto since = time_at(condition, "lastTransitionTime");
        if (one.subcause == "not_ready" && since && *since + 5min > cache.now())
            found.harm = harm::latent;
        if (one.subcause == "not_ready" && is_stopped_on_purpose(object, condition))
            found.harm = harm::none;
        diagnosis made = diagnosis::of(std::move(found), {});
        made.unhealthy = true;
        return made;
    }
    if (is_one_of(text_at(object, "status.phase"), {"Lost", "Failed"}))
        return {.unexplained = {observe(object, "status.phase")}, .unhealthy = true};
    return {};
}

} // namespace belay::kubernetes
