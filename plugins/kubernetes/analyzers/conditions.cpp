#include "analyzers/rules.hpp"

namespace belay::kubernetes {
namespace {

/// Many kinds are not `Ready` once they have finished, or while their spec turns them off.
bool is_stopped_on_purpose(const json::value& object, const json::value& condition) {
    return true_at(object, "spec.suspend") || true_at(object, "spec.paused") ||
           value_at(object, "spec.running") == false || value_at(object, "spec.replicas") == 0 ||
           text_at(object, "spec.runStrategy") == "Halted" ||
           mentions(text_at(condition, "reason"), {"Completed", "Succeeded", "NoTraffic"});
}

/// The workloads and pods that an operator made for this object, and that have an incident.
std::vector<target> failing_children(const json::value& object, object_cache& cache) {
    const std::string_view ns = namespace_of(object);
    if (ns.empty())
        return {};
    const auto& by_owner = cache.memoize(fmt::format("children {}", ns), [&] {
        std::map<std::string_view, objects> children;
        for (const char* kind : {"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Pod"})
            for (const json::value* child : cache.list(kind, ns).items)
                children[text_at(controller_of(*child), "name")].push_back(child);
        return children;
    });
    std::vector<target> failing;
    if (const auto own = by_owner.find(name_of(object)); own != by_owner.end())
        for (const json::value* child : own->second)
            if (refers_to(controller_of(*child), object) && is_built_in(*child) &&
                std::ranges::any_of(diagnose(*child, cache).findings, &finding::is_incident))
                failing.push_back(target_of(*child));
    return failing;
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
        if (one.subcause == "not_ready")
            found.depends_on = failing_children(object, cache);
        diagnosis made = diagnosis::of(std::move(found), {});
        made.unhealthy = true;
        return made;
    }
    if (is_one_of(text_at(object, "status.phase"), {"Lost", "Failed"}))
        return {.unexplained = {observe(object, "status.phase")}, .unhealthy = true};
    return {};
}

} // namespace belay::kubernetes
