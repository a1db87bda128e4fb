// Why a PersistentVolumeClaim has no volume.
#include "analyzers/rules.hpp"

#include "cluster/selector.hpp"
#include "engine/quantity.hpp"

namespace belay::kubernetes {
namespace {

/// What the binder holds against a volume for this claim, as subcauses.
std::vector<std::string_view> objections_to(const json::value& volume, const json::value& claim) {
    std::vector<std::string_view> objections;
    const auto object_if = [&](bool holds, std::string_view subcause) {
        if (holds)
            objections.push_back(subcause);
    };
    const json::value& holder = value_at(volume, "spec.claimRef");
    object_if(holder.is_object() && (text_at(holder, "namespace") != namespace_of(claim) ||
                                     text_at(holder, "name") != name_of(claim) ||
                                     text_at(volume, "status.phase") == "Released"),
              "volume_taken");
    object_if(text_at(volume, "spec.storageClassName") != text_at(claim, "spec.storageClassName"),
              "storage_class_unmatched");
    object_if(parse_quantity(value_at(volume, "spec.capacity.storage")) <
                  parse_quantity(value_at(claim, "spec.resources.requests.storage")),
              "volume_too_small");
    const json::array& modes = list_at(volume, "spec.accessModes");
    object_if(std::ranges::any_of(list_at(claim, "spec.accessModes"),
                                  [&](const json::value& mode) {
                                      return std::ranges::find(modes, mode) == modes.end();
                                  }),
              "access_mode_unmatched");
    object_if((text_at(volume, "spec.volumeMode") == "Block") !=
                  (text_at(claim, "spec.volumeMode") == "Block"),
              "volume_mode_unmatched");
    object_if(!selects(value_at(claim, "spec.selector"), map_at(volume, "metadata.labels")),
              "volume_selector_unmatched");
    return objections;
}

diagnosis unbound(const json::value& claim, std::string_view subcause, evidence seen) {
    seen.push_back(observe(claim, "status.phase"));
    seen.push_back(observe(claim, "spec"));
    finding found = make_finding(claim, cause::volume_unbound, subcause, std::move(seen));
    found.harm = harm::latent;
    return diagnosis::of(std::move(found), {});
}

/// A volume with one objection is the one that was meant. A free one of the claim's class is the
/// likeliest, then one that is taken, then one of another class.
diagnosis match_volumes(const json::value& claim, evidence seen, object_cache& cache) {
    const object_list& volumes = cache.list("PersistentVolume", "");
    const std::string_view named = text_at(claim, "spec.volumeName");
    std::map<int, std::map<std::string_view, const json::value*>> nearest;
    for (const json::value* volume : volumes.items) {
        if (!named.empty() && name_of(*volume) != named)
            continue;
        const auto objections = objections_to(*volume, claim);
        if (objections.empty())
            return diagnosis::inconclusive({observe(claim, "status.phase")});
        if (objections.size() == 1)
            nearest[(objections[0] == "volume_taken" ? 1 : 0) +
                    (objections[0] == "storage_class_unmatched" ? 2 : 0)]
                .emplace(objections[0], volume);
    }
    if (volumes.error && was_refused_or_failed(*volumes.error) && seen.empty())
        return diagnosis::inconclusive({observe(claim, "status.phase")});
    if (!volumes.is_complete() || nearest.empty() || nearest.begin()->second.size() > 1)
        return unbound(claim, "", std::move(seen));
    const auto [subcause, volume] = *nearest.begin()->second.begin();
    for (const char* path : {"spec.capacity", "spec.accessModes", "spec.storageClassName",
                             "spec.claimRef.name", "metadata.labels"})
        seen.push_back(observe(*volume, path));
    diagnosis found = unbound(claim, subcause, std::move(seen));
    found.findings.front().detail = title_of(*volume);
    return found;
}

diagnosis diagnose_pending(const json::value& claim, object_cache& cache) {
    const auto events = cache.events_of(claim);
    const event* failed = last_event(events, "ProvisioningFailed");
    const event* told = failed ? failed : last_event(events, "FailedBinding");
    evidence seen;
    if (told)
        seen.push_back(observe(*told));

    const std::string_view name = text_at(claim, "spec.storageClassName");
    const json::value* storage_class =
        name.empty() ? nullptr : cache.find("StorageClass", "", name);
    const bool no_class =
        !name.empty() && !storage_class &&
        (cache.is_absent("StorageClass", "", name) ||
         (failed && mentions(failed->message, {"storageclass.storage.k8s.io \""})));
    const auto is_of_class = [&](const json::value* volume) {
        return text_at(*volume, "spec.storageClassName") == name;
    };
    // Volumes that were made by hand may share a class that exists only as a name.
    if (no_class && std::ranges::none_of(cache.list("PersistentVolume", "").items, is_of_class)) {
        diagnosis found = unbound(claim, "storage_class_unmatched", std::move(seen));
        found.findings.front().detail = name;
        return found;
    }
    if (name.empty() || no_class || !text_at(claim, "spec.volumeName").empty() ||
        (storage_class && text_at(*storage_class, "provisioner") == "kubernetes.io/no-provisioner"))
        return match_volumes(claim, std::move(seen), cache);
    if (failed)
        return unbound(claim, "provisioning_failed", std::move(seen));

    const event* asked = last_event(events, "ExternalProvisioning");
    if (asked && asked->count >= 8 && !last_event(events, "Provisioning"))
        return unbound(claim, "provisioner_missing", {observe(*asked)});
    const bool waits_for_pod =
        !asked &&
        (last_event(events, "WaitForFirstConsumer") ||
         (storage_class && text_at(*storage_class, "volumeBindingMode") == "WaitForFirstConsumer"));
    if (waits_for_pod)
        return {};
    // What could not be read may show that it only waits for its first pod.
    if (cache.unread().contains("StorageClass") ||
        (!events && was_refused_or_failed(events.error())))
        return diagnosis::inconclusive({observe(claim, "status.phase")});
    return unbound(claim, "", std::move(seen));
}

/// The API server leaves no trace of a claim that a quota refused.
diagnosis diagnose_missing_claim(const json::value& pod, const std::string& name,
                                 object_cache& cache) {
    finding missing =
        pod_finding(pod, cache, cause::volume_unbound, "claim_missing",
                    {{"PersistentVolumeClaim/" + name, "metadata.name", "does not exist"}});
    missing.detail = name;
    diagnosis found;
    if (const json::value* full = full_quota(
            namespace_of(pod),
            {"requests.storage", "persistentvolumeclaims", "count/persistentvolumeclaims"},
            cache)) {
        missing.is_symptom = true;
        finding quota = pod_finding(pod, cache, cause::quota_exceeded, "storage_quota",
                                    {observe(*full, "status"), missing.seen.front()});
        found.add(std::move(quota));
    }
    // With little room left, the claim may have been refused or never have been applied.
    for (const json::value* quota : cache.list("ResourceQuota", namespace_of(pod)).items) {
        const auto amount = [&](std::string_view part) {
            const json::value* value = map_at(*quota, part).if_contains("requests.storage");
            return value ? parse_quantity(*value) : std::nullopt;
        };
        constexpr double usual_claim_bytes = 8.0 * (1 << 30);
        if (const auto hard = amount("status.hard");
            hard && *hard - amount("status.used").value_or(0) < usual_claim_bytes) {
            missing.is_symptom = true;
            missing.seen.push_back(observe(*quota, "status"));
        }
    }
    found.add(std::move(missing));
    return found;
}

} // namespace

diagnosis analyze_claim(const json::value& claim, object_cache& cache) {
    const std::string_view phase = text_at(claim, "status.phase");
    if (phase == "Lost")
        return unbound(claim, "volume_lost", {});
    if (phase == "Pending") {
        diagnosis found = diagnose_pending(claim, cache);
        found.unwell = !found.findings.empty();
        return found;
    }
    if (phase != "Bound")
        return {};
    diagnosis found = diagnosis::well({cause::volume_unbound});
    if (is_terminating(claim))
        found.unexplained.push_back(observe(claim, "metadata.deletionTimestamp"));
    return found;
}

diagnosis diagnose_claims(const json::value& pod, object_cache& cache) {
    diagnosis all{.ruled_out = run_causes, .looks_well = true};
    for (const json::value& volume : list_at(pod, "spec.volumes")) {
        std::string name(text_at(volume, "persistentVolumeClaim.claimName"));
        if (value_at(volume, "ephemeral").is_object())
            name = fmt::format("{}-{}", name_of(pod), text_at(volume, "name"));
        if (name.empty())
            continue;
        const json::value* claim = cache.find("PersistentVolumeClaim", namespace_of(pod), name);
        all.looks_well &= claim && text_at(*claim, "status.phase") == "Bound";
        if (!claim && cache.is_absent("PersistentVolumeClaim", namespace_of(pod), name))
            all.merge(diagnose_missing_claim(pod, name, cache));
        if (!claim)
            continue;
        for (finding found : diagnose(*claim, cache).findings) {
            found.harm = harm::degraded;
            found.affects = {target_of(pod)};
            all.add(std::move(found));
        }
    }
    return all;
}

} // namespace belay::kubernetes
