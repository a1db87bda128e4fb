#include "analyzers/rules.hpp"

#include "cluster/selector.hpp"

namespace belay::kubernetes {

diagnosis analyze_disruption_budget(const json::value& budget, object_cache& cache) {
    if (number_at(budget, "status.disruptionsAllowed") > 0)
        return diagnosis::healthy({cause::disruption_blocked});
    const std::int64_t expected = number_at(budget, "status.expectedPods");
    if (expected == 0)
        return {};
    const bool too_strict = number_at(budget, "status.desiredHealthy") >= expected;
    finding found = make_finding(
        budget, cause::disruption_blocked, too_strict ? "budget_too_strict" : "",
        {observe(budget, "spec"), observe(budget, "status.disruptionsAllowed"),
         observe(budget, "status.currentHealthy"), observe(budget, "status.desiredHealthy")});
    found.harm = harm::none;

    // The budget does harm only if it blocks a drain, so look for a pod on a cordoned node.
    const json::value& selector = value_at(budget, "spec.selector");
    for (const json::value* pod :
         cache.with_labels("Pod", namespace_of(budget), map_at(selector, "matchLabels"))) {
        const std::string_view host = text_at(*pod, "spec.nodeName");
        if (host.empty() || !selects(selector, pod_labels(*pod)))
            continue;
        if (const json::value* node = cache.find("Node", "", host);
            node && true_at(*node, "spec.unschedulable")) {
            found.harm = harm::degraded;
            found.seen.push_back(observe(*node, "spec.unschedulable"));
            found.affects = {target_of(*node)};
            break;
        }
    }
    return diagnosis::of(std::move(found), {});
}

} // namespace belay::kubernetes
