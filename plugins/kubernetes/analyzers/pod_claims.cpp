// The claims that a pod waits for.
#include "analyzers/rules.hpp"

#include "engine/fixes.hpp"
#include "engine/quantity.hpp"

namespace belay::kubernetes {
namespace {

finding storage_quota_finding(const json::value& pod, const json::value& quota, evidence seen,
                              object_cache& cache) {
    seen.insert(seen.begin(), observe(quota, "status"));
    finding found =
        pod_finding(pod, cache, cause::quota_exceeded, "storage_quota", std::move(seen));
    found.detail = fmt::format("ResourceQuota {}", name_of(quota));
    found.advice_command = kubectl("describe", target_of(quota));
    return found;
}

/// Whether the quota would refuse a claim for all of this volume, in general or in its class.
bool has_no_room_for(const json::value& quota, const json::value& volume) {
    const double size = parse_quantity(value_at(volume, "spec.capacity.storage")).value_or(0);
    const std::string of_class =
        fmt::format("{}.storageclass.storage.k8s.io/", text_at(volume, "spec.storageClassName"));
    return room_in(quota, "requests.storage").value_or(size) < size ||
           room_in(quota, of_class + "requests.storage").value_or(size) < size ||
           room_in(quota, of_class + "persistentvolumeclaims").value_or(1) < 1;
}

/// The API server leaves no trace of a claim that a quota refused. That shows only in a quota that
/// is full, or that has no room for the free volume which was made for the claim.
diagnosis diagnose_missing_claim(const json::value& pod, const std::string& name,
                                 object_cache& cache) {
    const std::string_view ns = namespace_of(pod);
    const observation absent("PersistentVolumeClaim/" + name, "metadata.name", "does not exist");
    finding missing = pod_finding(pod, cache, cause::volume_unbound, "claim_missing", {absent});
    missing.detail = name;
    diagnosis found;
    if (const json::value* full = full_quota(
            ns, {"requests.storage", "persistentvolumeclaims", "count/persistentvolumeclaims"},
            cache))
        found.add(storage_quota_finding(pod, *full, {absent}, cache));
    for (const json::value* quota : cache.list("ResourceQuota", ns).items) {
        if (!mentions(plain_text(value_at(*quota, "status.hard")), {"storage"}))
            continue;
        missing.seen.push_back(observe(*quota, "status"));
        for (const json::value* volume : cache.list("PersistentVolume", "").items)
            if (text_at(*volume, "status.phase") == "Available" &&
                has_no_room_for(*quota, *volume) && is_meant_for(*volume, ns, name))
                found.add(storage_quota_finding(
                    pod, *quota, {absent, observe(*volume, "spec.capacity")}, cache));
    }
    missing.is_symptom = found.has_problems();
    found.add(std::move(missing));
    return found;
}

} // namespace

diagnosis diagnose_claims(const json::value& pod, object_cache& cache) {
    diagnosis all{.ruled_out = run_causes, .looks_healthy = true};
    for (const json::value& volume : list_at(pod, "spec.volumes")) {
        std::string name(text_at(volume, "persistentVolumeClaim.claimName"));
        if (value_at(volume, "ephemeral").is_object())
            name = fmt::format("{}-{}", name_of(pod), text_at(volume, "name"));
        if (name.empty())
            continue;
        const json::value* claim = cache.find("PersistentVolumeClaim", namespace_of(pod), name);
        all.looks_healthy &= claim && text_at(*claim, "status.phase") == "Bound";
        if (!claim && cache.is_absent("PersistentVolumeClaim", namespace_of(pod), name))
            all.merge(diagnose_missing_claim(pod, name, cache));
        if (!claim)
            continue;
        for (const finding& found : diagnose(*claim, cache).findings)
            if (found.subcause != "awaiting_first_pod")
                all.add(as_pod_finding(pod, found));
    }
    return all;
}

} // namespace belay::kubernetes
