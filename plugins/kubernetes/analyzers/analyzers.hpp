// One analyzer for each kind: a function from an object and the cache to a diagnosis.
#pragma once

#include "engine/object_cache.hpp"

namespace belay::kubernetes {

/// By the analyzer of the object's kind, once for each cache. The object must be the cache's.
const diagnosis& diagnose(const json::value& object, object_cache& cache);

/// False for a custom resource, even one that has the name of a built-in kind.
bool is_built_in(const json::value& object);

diagnosis analyze_pod(const json::value& pod, object_cache& cache);
diagnosis analyze_workload(const json::value& workload, object_cache& cache);
diagnosis analyze_job(const json::value& job, object_cache& cache);
diagnosis analyze_cron_job(const json::value& cron_job, object_cache& cache);
diagnosis analyze_service(const json::value& service, object_cache& cache);
diagnosis analyze_ingress(const json::value& ingress, object_cache& cache);
diagnosis analyze_claim(const json::value& claim, object_cache& cache);
diagnosis analyze_node(const json::value& node, object_cache& cache);
diagnosis analyze_autoscaler(const json::value& autoscaler, object_cache& cache);
diagnosis analyze_disruption_budget(const json::value& budget, object_cache& cache);

/// For every other kind: what the object's own conditions say. It never finds one healthy.
diagnosis analyze_conditions(const json::value& object, object_cache& cache);

} // namespace belay::kubernetes
