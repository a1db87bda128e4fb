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

/// A Gateway API route that fails keeps traffic from its backends. A reference that does not
/// resolve leaves the other backends working.
void add_route_victims(finding& found, const json::value& route, const json::value& condition,
                       object_cache& cache) {
    if (!text_at(route, "apiVersion").starts_with(gateway_group))
        return;
    for (const json::value& rule : list_at(route, "spec.rules")) {
        for (const json::value& backend : list_at(rule, "backendRefs")) {
            const std::string_view name = text_at(backend, "name");
            const std::string_view ns = text_at(backend, "namespace");
            if (!is_one_of(text_at(backend, "kind"), {"", "Service"}) ||
                (text_at(condition, "type") == "ResolvedRefs" &&
                 !has_word(text_at(condition, "message"), name)))
                continue;
            if (const json::value* service =
                    cache.find("Service", ns.empty() ? namespace_of(route) : ns, name))
                add_backend_victims(found, *service, cache);
        }
    }
}

} // namespace

diagnosis analyze_conditions(const json::value& object, object_cache& cache) {
    struct adverse {
        std::string_view type;
        std::string_view status;
        std::string_view subcause;
    };
    constexpr adverse conditions[]{
        {"Stalled", "True", "stalled"},         {"Failed", "True", "stalled"},
        {"Degraded", "True", "degraded"},       {"Ready", "False", "not_ready"},
        {"Available", "False", "not_ready"},    {"Accepted", "False", "not_ready"},
        {"ResolvedRefs", "False", "not_ready"}, {"Programmed", "False", "not_ready"}};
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
        // Operators keep their failed runs, such as backups, as a record.
        if (controller_of(object).is_object() && since && *since + 24h < cache.now())
            found.harm = harm::latent;
        if (one.subcause == "not_ready" && is_stopped_on_purpose(object, condition))
            found.harm = harm::none;
        if (one.subcause == "not_ready")
            found.depends_on = failing_children(object, cache);
        add_route_victims(found, object, condition, cache);
        diagnosis made = diagnosis::of(std::move(found), {});
        made.unhealthy = true;
        return made;
    }
    if (is_one_of(text_at(object, "status.phase"), {"Lost", "Failed"}))
        return {.unexplained = {observe(object, "status.phase")}, .unhealthy = true};
    return {};
}

} // namespace belay::kubernetes
