#include "analyzers/rules.hpp"

namespace belay::kubernetes {
namespace {

using namespace std::chrono_literals;

bool has_finished(const json::value& pod) {
    return is_one_of(text_at(pod, "status.phase"), {"Succeeded", "Failed"});
}

/// Finds `node_not_ready`, leaves it open, or says nothing.
diagnosis diagnose_node(const json::value& pod, facts& known) {
    const std::string name(text_at(pod, "spec.nodeName"));
    if (name.empty() || has_finished(pod))
        return {};
    const auto& node = known.get("Node", name);
    if (!node)
        return diagnosis::doubt(
            {cause::node_not_ready},
            {{"Node/" + name, "status.conditions[Ready]", node.error().message}});
    if (!is_one_of(text_at(condition_of(*node, "Ready"), "status"), {"False", "Unknown"}))
        return {};
    return diagnosis::found(cause::node_not_ready,
                            {observe_condition(*node, "Ready"), observe(pod, "spec.nodeName")});
}

/// `deletionTimestamp` is the end of the grace period, not the time of the request.
diagnosis diagnose_deletion(const json::value& pod, instant deadline, const diagnosis& node,
                            instant now) {
    const bool held = !list_at(pod, "metadata.finalizers").empty();
    if (!held && !node.findings.empty())
        return node;
    evidence seen{observe(pod, "metadata.deletionTimestamp")};
    const bool running = std::ranges::any_of(
        list_at(pod, "status.containerStatuses"),
        [](const json::value& status) { return value_at(status, "state.running").is_object(); });
    // A kubelet needs a moment after the deadline. Once nothing runs, only a finalizer holds on.
    const bool overdue = held ? now + 5s >= deadline || !running : now > deadline + 10s;
    if (!overdue) {
        seen.emplace_back(title_of(pod), "grace period", "not over at " + time_text(now));
        return diagnosis::doubt({cause::stuck_terminating}, std::move(seen));
    }
    seen.push_back(observe(pod, "metadata.finalizers"));
    return diagnosis::found(cause::stuck_terminating, std::move(seen));
}

/// What the kubelet or the control plane did to the pod as a whole. Its containers' exit codes
/// then only reflect that.
diagnosis diagnose_removal(const json::value& pod) {
    const std::string_view reason = text_at(pod, "status.reason");
    evidence seen{observe(pod, "status.reason"), observe(pod, "status.message")};
    if (reason == "Evicted")
        return diagnosis::found(cause::evicted, std::move(seen));
    if (reason.starts_with("OutOf"))
        return diagnosis::found(cause::insufficient_resources, std::move(seen));
    if (is_one_of(reason, {"NodeAffinity", "NodePorts", "TaintToleration"}))
        return diagnosis::found(cause::placement_mismatch, std::move(seen));
    if (text_at(pod, "status.phase") != "Failed")
        return {};
    const json::value& disruption = condition_of(pod, "DisruptionTarget");
    if (condition_holds(pod, "DisruptionTarget") &&
        (text_at(disruption, "reason") == "EvictionByEvictionAPI" ||
         mentions(text_at(disruption, "message"), {"low on resource"})))
        return diagnosis::found(cause::evicted, {observe_condition(pod, "DisruptionTarget")});
    if (is_one_of(reason,
                  {"DeadlineExceeded", "Terminated", "Shutdown", "NodeShutdown", "Preempting"}))
        return diagnosis::doubt({cause::evicted, cause::node_not_ready}, std::move(seen));
    return {};
}

diagnosis well(const json::value& pod) {
    evidence seen{observe(pod, "status.phase")};
    if (condition_holds(pod, "Ready"))
        seen.push_back(observe_condition(pod, "Ready"));
    for (const json::value& status : list_at(pod, "status.containerStatuses"))
        if (const auto restarts = number_at(status, "restartCount"); restarts > 0)
            seen.emplace_back(title_of(pod),
                              fmt::format("status.containerStatuses[{}]", text_at(status, "name")),
                              fmt::format("restartCount {}, running since {}", restarts,
                                          text_at(status, "state.running.startedAt")));
    return diagnosis::found(cause::healthy, std::move(seen));
}

/// On a node, with no container at fault, and yet not ready.
diagnosis diagnose_stalled(const json::value& pod, facts& known) {
    const bool pending = text_at(pod, "status.phase") == "Pending";
    if (evidence claims = pending ? unbound_claims(pod, known) : evidence(); !claims.empty())
        return diagnosis::found(cause::volume_unbound, std::move(claims));

    evidence seen{observe(pod, "status.phase"), observe_condition(pod, "Ready")};
    const auto events = known.events_of(pod);
    if (!events)
        seen.emplace_back(title_of(pod), "events", events.error().message);
    if (const event* warning = last_event(events, [](const event& one) { return one.warning; }))
        seen.push_back(observe(*warning));
    if (pending)
        return diagnosis::doubt(
            {cause::image_pull_failed, cause::missing_config, cause::volume_unbound},
            std::move(seen));
    return diagnosis::doubt(causes_between(cause::oom_killed, cause::readiness_probe_failing),
                            std::move(seen));
}

} // namespace

bool is_ready(const json::value& pod) {
    const json::array& statuses = list_at(pod, "status.containerStatuses");
    const bool reported = condition_of(pod, "Ready").is_object();
    return text_at(pod, "status.phase") == "Running" &&
           (reported ? condition_holds(pod, "Ready") : !statuses.empty()) &&
           std::ranges::all_of(statuses,
                               [](const json::value& status) { return true_at(status, "ready"); });
}

diagnosis diagnose_pod(const json::value& pod, facts& known) {
    diagnosis node = diagnose_node(pod, known);
    if (const auto deadline = time_at(pod, "metadata.deletionTimestamp"))
        return diagnose_deletion(pod, *deadline, node, known.now());
    if (diagnosis removal = diagnose_removal(pod); !removal.says_nothing())
        return removal;
    if (text_at(pod, "status.phase") == "Succeeded")
        return well(pod);
    // A node that is down reports nothing, so the containers' states are stale.
    if (!node.findings.empty())
        return node;

    const bool placed = !text_at(pod, "spec.nodeName").empty() ||
                        !list_at(pod, "status.containerStatuses").empty() ||
                        !list_at(pod, "status.initContainerStatuses").empty();
    if (!placed && !is_ready(pod))
        return diagnose_scheduling(pod, known);
    diagnosis found = diagnose_containers(pod, known);
    if (found.says_nothing())
        found = is_ready(pod) ? well(pod) : diagnose_stalled(pod, known);
    found.merge(node);
    return found;
}

pod_summary::pod_summary(const json::value& pod)
    : name(name_of(pod)), labels(map_at(pod, "metadata.labels")), controller(controller_of(pod)),
      created(time_at(pod, "metadata.creationTimestamp")), ready(is_ready(pod)),
      finished(has_finished(pod)),
      terminating(time_at(pod, "metadata.deletionTimestamp").has_value()) {
    for (const json::value& spec : list_at(pod, "spec.containers"))
        ports_known &= !list_at(spec, "ports").empty();
    for (const char* list : {"spec.containers", "spec.initContainers"}) {
        for (const json::value& spec : list_at(pod, list)) {
            ports.insert(ports.end(), list_at(spec, "ports").begin(), list_at(spec, "ports").end());
            // A port that a probe reaches is open, declared or not.
            for (const char* probed :
                 {"readinessProbe.httpGet.port", "readinessProbe.tcpSocket.port",
                  "livenessProbe.httpGet.port", "livenessProbe.tcpSocket.port"})
                if (ready && value_at(spec, probed).is_number())
                    ports.emplace_back(json::object{{"containerPort", value_at(spec, probed)}});
        }
    }
}

} // namespace belay::kubernetes
