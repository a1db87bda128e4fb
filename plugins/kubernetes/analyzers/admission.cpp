// Why the API server refuses a controller's pods.
#include "analyzers/rules.hpp"

#include "engine/fixes.hpp"
#include "engine/quantity.hpp"

#include <re2/re2.h>

namespace belay::kubernetes {
namespace {

diagnosis refusal_of(const json::value& controller, const observation& refused,
                     object_cache& cache) {
    const json::value& workload = cache.top_owner(controller);
    const std::string_view ns = namespace_of(controller);
    // A webhook's own text may have any words, so its rows come first.
    static const subcause_keywords refusals[]{
        {"webhook_denied", {"denied the request", "denied request"}},
        {"webhook_unavailable", {"failed calling webhook"}},
        {"service_account_missing", {"error looking up service account"}},
        {"limits_required", {"must specify"}},
        {"limit_range", {"usage per Container", "usage per Pod", "limit to request ratio"}},
        {"pod_security", {"violates PodSecurity", "security context constraint"}}};
    const std::string_view subcause = subcause_in(refused.value, refusals);
    // The message lists only the resources that are exceeded.
    static const RE2 exceeded(R"(exceeded quota: ([\w.-]+)(?:, requested: ([^=]+)=)?)");
    if (std::string name, resource;
        subcause.empty() && RE2::PartialMatch(refused.value, exceeded, &name, &resource)) {
        static const subcause_keywords resources[]{
            {"storage_quota", {"storage", "persistentvolumeclaims"}},
            {"cpu_quota", {"cpu"}},
            {"memory_quota", {"memory"}},
            {"pod_quota", {"pods"}}};
        evidence seen{refused};
        if (const json::value* quota = cache.find("ResourceQuota", ns, name))
            seen.push_back(observe(*quota, "status"));
        finding found = make_finding(workload, cause::quota_exceeded,
                                     subcause_in(resource, resources), std::move(seen));
        found.detail = "ResourceQuota " + name;
        found.advice_command = kubectl("describe", {"ResourceQuota", std::string(ns), name});
        return diagnosis::of(std::move(found), admission_causes);
    }
    if (subcause.empty() && !mentions(refused.value, {"is forbidden", "is invalid"}))
        return diagnosis::inconclusive({refused});
    finding found = make_finding(workload, cause::creation_refused, subcause, {refused});

    static const RE2 webhook(R"(https://([a-z0-9-]+)\.([a-z0-9-]+)\.svc)");
    if (target service{"Service", "", ""};
        RE2::PartialMatch(refused.value, webhook, &service.name, &service.ns))
        found.depends_on.push_back(std::move(service));
    if (const std::string_view account = text_at(pod_spec(controller), "serviceAccountName");
        subcause == "service_account_missing" && !account.empty()) {
        found.detail = fmt::format("ServiceAccount {}", account);
        found.advice_command = fmt::format("kubectl -n {} create serviceaccount {}", shell_word(ns),
                                           shell_word(account));
    }
    return diagnosis::of(std::move(found), admission_causes);
}

/// A ReplicaSet's condition keeps the first refusal, so an event is more up to date.
diagnosis diagnose_creation(const json::value& controller, object_cache& cache) {
    // Applying a whole folder often makes a workload a moment before its service account.
    const std::string_view account = text_at(pod_spec(controller), "serviceAccountName");
    const auto is_outdated = [&](std::string_view message) {
        return mentions(message, {"error looking up service account"}) && !account.empty() &&
               cache.find("ServiceAccount", namespace_of(controller), account);
    };
    const auto events = cache.events_of(controller);
    const event* failed = last_event(events, [&](const event& one) {
        return one.reason == "FailedCreate" && !is_outdated(one.message);
    });
    const event* created = last_event(events, "SuccessfulCreate");
    const bool failing = condition_holds(controller, "ReplicaFailure");
    const auto gap = cache.missing_events(controller);
    if (failed && (failing || (!gap && (!created || created->time <= failed->time))))
        return refusal_of(controller, observe(*failed), cache);
    if (failing) {
        const observation refused = observe_condition(controller, "ReplicaFailure");
        return is_outdated(refused.value) ? diagnosis::inconclusive({refused})
                                          : refusal_of(controller, refused, cache);
    }
    if (gap)
        return {.unexplained = failed ? evidence{observe(*failed)} : evidence(), .gaps = {*gap}};
    return {};
}

} // namespace

diagnosis diagnose_admission(const json::value& workload, object_cache& cache) {
    if (kind_of(workload) == "Deployment")
        for (const json::value* set : cache.owned_by(workload, "ReplicaSet"))
            if (number_at(*set, "status.replicas") < number_at(*set, "spec.replicas", 1))
                if (diagnosis found = diagnose_creation(*set, cache); !found.findings.empty())
                    return found;
    return diagnose_creation(workload, cache);
}

std::optional<double> room_in(const json::value& quota, std::string_view resource) {
    const auto amount = [&](std::string_view part) {
        const json::value* value = map_at(quota, part).if_contains(resource);
        return value ? parse_quantity(*value) : std::nullopt;
    };
    const auto hard = amount("status.hard");
    const auto used = amount("status.used");
    return hard && used ? std::optional(*hard - *used) : std::nullopt;
}

const json::value* full_quota(std::string_view ns,
                              std::initializer_list<std::string_view> resources,
                              object_cache& cache) {
    for (const json::value* quota : cache.list("ResourceQuota", ns).items)
        for (const std::string_view resource : resources)
            if (room_in(*quota, resource).value_or(1) <= 0)
                return quota;
    return nullptr;
}

} // namespace belay::kubernetes
