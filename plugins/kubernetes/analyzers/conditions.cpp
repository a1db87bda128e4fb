#include "analyzers/rules.hpp"

namespace belay::kubernetes {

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
        // A controller also says this while it is still at work.
        const auto since = time_at(condition, "lastTransitionTime");
        if (one.subcause == "not_ready" && since && *since + 5min > cache.now())
            found.harm = harm::latent;
        diagnosis made = diagnosis::of(std::move(found), {});
        made.unwell = true;
        return made;
    }
    if (is_one_of(text_at(object, "status.phase"), {"Lost", "Failed"}))
        return {.unexplained = {observe(object, "status.phase")}, .unwell = true};
    return {};
}

} // namespace belay::kubernetes
