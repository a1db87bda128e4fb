#include "analyzers/rules.hpp"

namespace belay::kubernetes {
namespace {

/// The scheduler gives each node's first objection, and looks at taints and selectors before it
/// looks at room. So a node that lacks room is one that the pod may use, and that objection
/// outranks the other nodes'. One that lacks a volume has passed both.
std::optional<cause> cause_in(std::string_view message) {
    message = message.substr(0, message.find("preemption:"));
    if (mentions(message,
                 {"unbound immediate PersistentVolumeClaims", "unbound PersistentVolumeClaims",
                  "persistentvolumeclaim \"", "available persistent volumes to bind",
                  "non-existent pv", "binding volumes", "enough free storage"}))
        return cause::volume_unbound;
    if (mentions(message, {"Insufficient ", "Too many pods"}))
        return cause::insufficient_resources;
    if (mentions(message, {"taint", "didn't match", "didn't satisfy", "affinity",
                           "were unschedulable", "free ports", "volume zone"}))
        return cause::placement_mismatch;
    return std::nullopt;
}

/// A node that is down is tainted, which is no fault of the pod's tolerations.
evidence every_node_down(facts& known) {
    const auto& nodes = known.all("Node");
    const auto is_up = [](const json::value& node) { return condition_holds(node, "Ready"); };
    if (!nodes || nodes->empty() || std::ranges::any_of(*nodes, is_up))
        return {};
    return {observe_condition(nodes->front(), "Ready")};
}

evidence requests_of(const json::value& pod) {
    evidence seen;
    for (const std::string list : {"initContainers", "containers"})
        for (const json::value& spec : list_at(pod, "spec." + list))
            seen.emplace_back(
                title_of(pod),
                fmt::format("spec.{}[{}].resources.requests", list, text_at(spec, "name")),
                plain_text(value_at(spec, "resources.requests")));
    return seen;
}

diagnosis explain(cause which, const observation& objection, const json::value& pod, facts& known) {
    evidence seen;
    if (which == cause::volume_unbound) {
        seen = unbound_claims(pod, known);
    } else if (which == cause::insufficient_resources) {
        seen = requests_of(pod);
    } else if (seen = every_node_down(known); !seen.empty()) {
        which = cause::node_not_ready;
    } else {
        for (const char* path :
             {"spec.nodeSelector", "spec.affinity", "spec.topologySpreadConstraints"})
            seen.push_back(observe(pod, path));
    }
    seen.insert(seen.begin(), objection);
    return diagnosis::found(which, std::move(seen));
}

} // namespace

evidence unbound_claims(const json::value& pod, facts& known) {
    evidence seen;
    for (const json::value& volume : list_at(pod, "spec.volumes")) {
        std::string name(text_at(volume, "persistentVolumeClaim.claimName"));
        if (value_at(volume, "ephemeral").is_object())
            name = fmt::format("{}-{}", name_of(pod), text_at(volume, "name"));
        if (name.empty())
            continue;
        const auto& claim = known.get("PersistentVolumeClaim", name);
        if (!claim && claim.error().reason == read_error::why::absent)
            seen.emplace_back("PersistentVolumeClaim/" + name, "metadata.name",
                              claim.error().message);
        if (!claim || !is_one_of(text_at(*claim, "status.phase"), {"Pending", "Lost"}))
            continue;
        seen.push_back(observe(*claim, "status.phase"));
        seen.push_back(observe(*claim, "spec.storageClassName"));
        if (const auto events = known.events_of(*claim); events && !events->empty())
            seen.push_back(observe(events->back()));
    }
    return seen;
}

diagnosis diagnose_scheduling(const json::value& pod, facts& known) {
    observation objection = observe_condition(pod, "PodScheduled");
    std::string message(text_at(condition_of(pod, "PodScheduled"), "message"));
    if (message.empty()) {
        const auto events = known.events_of(pod);
        if (const event* failed = last_event(
                events, [](const event& one) { return one.reason == "FailedScheduling"; })) {
            objection = observe(*failed);
            message = failed->message;
        }
    }
    if (const auto which = cause_in(message))
        return explain(*which, objection, pod, known);
    return diagnosis::doubt(
        {cause::insufficient_resources, cause::placement_mismatch, cause::volume_unbound},
        {objection});
}

} // namespace belay::kubernetes
