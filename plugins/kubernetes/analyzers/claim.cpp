// Why a PersistentVolumeClaim has no volume.
#include "analyzers/rules.hpp"

#include "cluster/selector.hpp"
#include "engine/quantity.hpp"

#include <re2/re2.h>

namespace belay::kubernetes {
namespace {

/// The reasons why this volume cannot be bound to this claim, as subcauses.
std::vector<std::string_view> objections_to(const json::value& volume, const json::value& claim) {
    std::vector<std::string_view> objections;
    const auto add_if = [&](bool holds, std::string_view subcause) {
        if (holds)
            objections.push_back(subcause);
    };
    const json::value& holder = value_at(volume, "spec.claimRef");
    add_if(holder.is_object() && (text_at(holder, "namespace") != namespace_of(claim) ||
                                  text_at(holder, "name") != name_of(claim) ||
                                  text_at(volume, "status.phase") == "Released"),
           "volume_taken");
    add_if(text_at(volume, "spec.storageClassName") != text_at(claim, "spec.storageClassName"),
           "storage_class_unmatched");
    add_if(parse_quantity(value_at(volume, "spec.capacity.storage")) <
               parse_quantity(value_at(claim, "spec.resources.requests.storage")),
           "volume_too_small");
    const json::array& modes = list_at(volume, "spec.accessModes");
    add_if(std::ranges::any_of(list_at(claim, "spec.accessModes"),
                               [&](const json::value& mode) {
                                   return std::ranges::find(modes, mode) == modes.end();
                               }),
           "access_mode_unmatched");
    add_if((text_at(volume, "spec.volumeMode") == "Block") !=
               (text_at(claim, "spec.volumeMode") == "Block"),
           "volume_mode_unmatched");
    add_if(!selects(value_at(claim, "spec.selector"), map_at(volume, "metadata.labels")),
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

/// How unlikely it is that the claim was made for a volume with this one objection.
int distance_to(const json::value& volume, const json::value& claim, std::string_view objection) {
    if (is_meant_for(volume, namespace_of(claim), name_of(claim)))
        return 0;
    if (objection == "volume_taken")
        return 2;
    return objection == "storage_class_unmatched" ? 3 : 1;
}

/// The volume controller says this of a claim that binds late and that no pod uses.
bool awaits_first_pod(const json::value& claim, object_cache& cache) {
    const auto events = cache.events_of(claim);
    return last_event(events, "WaitForFirstConsumer") &&
           !last_event(events, "WaitForPodScheduled") && !cache.missing_events(claim);
}

/// Finds the volume that the claim was made for, among those that fail it in only one way.
diagnosis match_volumes(const json::value& claim, evidence seen, object_cache& cache) {
    const object_list& volumes = cache.list("PersistentVolume", "");
    const std::string_view named = text_at(claim, "spec.volumeName");
    std::map<int, std::map<std::string_view, const json::value*>> nearest;
    for (const json::value* volume : volumes.items) {
        if (!named.empty() && name_of(*volume) != named)
            continue;
        const auto objections = objections_to(*volume, claim);
        if (objections.empty() && awaits_first_pod(claim, cache)) {
            diagnosis found = unbound(claim, "awaiting_first_pod", std::move(seen));
            found.findings.front().harm = harm::none;
            return found;
        }
        if (objections.empty())
            return unbound(claim, "", std::move(seen));
        if (objections.size() == 1)
            nearest[distance_to(*volume, claim, objections[0])].emplace(objections[0], volume);
    }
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

/// A claim that a provisioner is to serve, and has not failed. Its class may be null.
diagnosis diagnose_provisioning(const json::value& claim, const json::value* storage_class,
                                evidence seen, object_cache& cache) {
    const auto events = cache.events_of(claim);
    const event* asked = last_event(events, "ExternalProvisioning");
    const event* working = last_event(events, "Provisioning");
    for (const event* attempt : {asked, working})
        if (attempt)
            seen.push_back(observe(*attempt));
    const bool has_all_events = !cache.missing_events(claim);
    if (asked && asked->count >= 8 && !working && has_all_events)
        return unbound(claim, "provisioner_missing", std::move(seen));

    const bool binds_late =
        storage_class && text_at(*storage_class, "volumeBindingMode") == "WaitForFirstConsumer";
    const bool waits_for_pod =
        seen.empty() && (binds_late || last_event(events, "WaitForFirstConsumer")) &&
        !map_at(claim, "metadata.annotations").contains("volume.kubernetes.io/selected-node");
    diagnosis found =
        unbound(claim, waits_for_pod && binds_late && has_all_events ? "awaiting_first_pod" : "",
                std::move(seen));
    if (waits_for_pod || (working && working->count == 1 && working->time + 2min > cache.now()))
        found.findings.front().harm = harm::none;
    return found;
}

diagnosis diagnose_pending(const json::value& claim, object_cache& cache) {
    const auto events = cache.events_of(claim);
    const event* failed = last_event(events, "ProvisioningFailed");
    const event* warning = failed ? failed : last_event(events, "FailedBinding");
    evidence seen;
    if (warning)
        seen.push_back(observe(*warning));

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
    if (no_class && cache.list("PersistentVolume", "").is_complete() &&
        std::ranges::none_of(cache.list("PersistentVolume", "").items, is_of_class)) {
        diagnosis found = unbound(claim, "storage_class_unmatched", std::move(seen));
        found.findings.front().detail = name;
        return found;
    }
    if (name.empty() || no_class || !text_at(claim, "spec.volumeName").empty() ||
        (storage_class && text_at(*storage_class, "provisioner") == "kubernetes.io/no-provisioner"))
        return match_volumes(claim, std::move(seen), cache);
    if (failed)
        return unbound(claim, "provisioning_failed", std::move(seen));
    return diagnose_provisioning(claim, storage_class, std::move(seen), cache);
}

} // namespace

diagnosis analyze_claim(const json::value& claim, object_cache& cache) {
    const std::string_view phase = text_at(claim, "status.phase");
    if (is_one_of(phase, {"Lost", "Pending"})) {
        diagnosis found =
            phase == "Lost" ? unbound(claim, "volume_lost", {}) : diagnose_pending(claim, cache);
        found.unhealthy = found.findings.front().subcause != "awaiting_first_pod";
        return found;
    }
    if (phase != "Bound")
        return {};
    diagnosis found = diagnosis::healthy({cause::volume_unbound});
    if (is_terminating(claim))
        found.unexplained.push_back(observe(claim, "metadata.deletionTimestamp"));
    return found;
}

bool is_meant_for(const json::value& volume, std::string_view ns, std::string_view claim) {
    if (const json::value& holder = value_at(volume, "spec.claimRef");
        text_at(holder, "namespace") == ns && text_at(holder, "name") == claim)
        return true;
    static const RE2 kind_word(R"(^(?:pvc?|claim|volume)-|-(?:pvc?|claim|volume)\b)");
    std::string volume_name(name_of(volume));
    std::string claim_name(claim);
    RE2::GlobalReplace(&volume_name, kind_word, "");
    RE2::GlobalReplace(&claim_name, kind_word, "");
    return volume_name == claim_name;
}

} // namespace belay::kubernetes
