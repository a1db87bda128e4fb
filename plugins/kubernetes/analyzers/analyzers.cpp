#include "analyzers/analyzers.hpp"

namespace belay::kubernetes {
namespace {

struct analyzer {
    std::string_view kind;
    diagnosis (*analyze)(const json::value&, object_cache&);
};

constexpr analyzer analyzer_table[]{
    {"Pod", analyze_pod},
    {"Deployment", analyze_workload},
    {"ReplicaSet", analyze_workload},
    {"StatefulSet", analyze_workload},
    {"DaemonSet", analyze_workload},
    {"Job", analyze_job},
    {"CronJob", analyze_cron_job},
    {"Service", analyze_service},
    {"Ingress", analyze_ingress},
    {"PersistentVolumeClaim", analyze_claim},
    {"Node", analyze_node},
    {"HorizontalPodAutoscaler", analyze_autoscaler},
    {"PodDisruptionBudget", analyze_disruption_budget},
};

} // namespace

bool is_built_in(const json::value& object) {
    const auto type = std::ranges::find(built_in_types(), kind_of(object), &resource_type::kind);
    const resource_type own{.api_version = std::string(text_at(object, "apiVersion"))};
    return type != built_in_types().end() &&
           is_one_of(own.group(), {"", "extensions", type->group()});
}

const diagnosis& diagnose(const json::value& object, object_cache& cache) {
    if (const auto known = cache.diagnoses.find(&object); known != cache.diagnoses.end())
        return known->second;
    const auto* row = std::ranges::find(analyzer_table, kind_of(object), &analyzer::kind);
    const bool has_own = row != std::end(analyzer_table) && is_built_in(object);
    diagnosis made;
    if (!cache.cancelled())
        made = (has_own ? row->analyze : analyze_conditions)(object, cache);
    return cache.diagnoses.emplace(&object, std::move(made)).first->second;
}

} // namespace belay::kubernetes
