#include "tools/columns.hpp"

#include "cluster/selector.hpp"
#include "support/text/text.hpp"
#include "tools/describe.hpp"
#include "tools/scrub.hpp"

#include <fmt/format.h>

#include <map>

namespace belay::kubernetes {
namespace {

constexpr std::size_t max_cell_bytes = 200;

/// `path` may have "[]" for each item of a list, and "/" between two counts.
struct column {
    std::string_view name;
    std::string_view path;
};

const std::vector<column>& columns_of_kind(std::string_view kind) {
    constexpr column images{"images", "spec.template.spec.containers[].image"};
    constexpr column ready{"ready", "status.readyReplicas/spec.replicas"};
    constexpr column phase{"status", "status.phase"};
    static const std::map<std::string_view, std::vector<column>> by_kind{
        {"Pod", {{"ip", "status.podIP"}, {"node", "spec.nodeName"}}},
        {"Deployment",
         {ready,
          {"up-to-date", "status.updatedReplicas"},
          {"available", "status.availableReplicas"},
          {"paused", "spec.paused"},
          images}},
        {"StatefulSet", {ready, images}},
        {"ReplicaSet", {ready, {"current", "status.replicas"}, images}},
        {"ReplicationController", {ready, {"current", "status.replicas"}, images}},
        {"DaemonSet",
         {{"ready", "status.numberReady/status.desiredNumberScheduled"},
          {"up-to-date", "status.updatedNumberScheduled"},
          {"node-selector", "spec.template.spec.nodeSelector"},
          images}},
        {"Job",
         {{"completions", "status.succeeded/spec.completions"},
          {"active", "status.active"},
          {"failed", "status.failed"}}},
        {"CronJob",
         {{"schedule", "spec.schedule"},
          {"timezone", "spec.timeZone"},
          {"suspend", "spec.suspend"},
          {"active", "status.active[].name"},
          {"last-schedule", "status.lastScheduleTime"}}},
        {"Service",
         {{"type", "spec.type"},
          {"cluster-ip", "spec.clusterIP"},
          {"external-name", "spec.externalName"},
          {"selector", "spec.selector"}}},
        {"Endpoints",
         {{"addresses", "subsets[].addresses[].ip"},
          {"not-ready", "subsets[].notReadyAddresses[].ip"},
          {"ports", "subsets[].ports[].port"}}},
        {"EndpointSlice", {{"addresses", "endpoints[].addresses[]"}, {"ports", "ports[].port"}}},
        {"Ingress",
         {{"class", "spec.ingressClassName"},
          {"hosts", "spec.rules[].host"},
          {"backends", "spec.rules[].http.paths[].backend.service.name"}}},
        {"NetworkPolicy",
         {{"pod-selector", "spec.podSelector.matchLabels"}, {"types", "spec.policyTypes[]"}}},
        {"PersistentVolumeClaim",
         {phase,
          {"volume", "spec.volumeName"},
          {"capacity", "status.capacity.storage"},
          {"access-modes", "spec.accessModes[]"},
          {"storageclass", "spec.storageClassName"}}},
        {"PersistentVolume",
         {phase,
          {"capacity", "spec.capacity.storage"},
          {"access-modes", "spec.accessModes[]"},
          {"reclaim-policy", "spec.persistentVolumeReclaimPolicy"},
          {"claim", "spec.claimRef.name"},
          {"storageclass", "spec.storageClassName"}}},
        {"StorageClass",
         {{"provisioner", "provisioner"},
          {"reclaim-policy", "reclaimPolicy"},
          {"binding-mode", "volumeBindingMode"}}},
        {"HorizontalPodAutoscaler",
         {{"reference", "spec.scaleTargetRef.name"},
          {"min", "spec.minReplicas"},
          {"max", "spec.maxReplicas"},
          {"replicas", "status.currentReplicas"}}},
        {"PodDisruptionBudget",
         {{"min-available", "spec.minAvailable"},
          {"max-unavailable", "spec.maxUnavailable"},
          {"allowed-disruptions", "status.disruptionsAllowed"}}},
        {"ResourceQuota", {{"used", "status.used"}, {"hard", "status.hard"}}},
        {"Node", {{"taints", "spec.taints[].key"}, {"version", "status.nodeInfo.kubeletVersion"}}},
        {"Secret", {{"type", "type"}}},
    };
    static const std::vector<column> of_any_kind{phase};
    const auto found = by_kind.find(kind);
    return found == by_kind.end() ? of_any_kind : found->second;
}

void collect_cell(const json::value& root, std::string_view path, std::vector<std::string>& into) {
    if (const std::size_t each = path.find("[]"); each != path.npos) {
        for (const json::value& item : list_at(root, path.substr(0, each)))
            collect_cell(item, path.substr(std::min(each + 3, path.size())), into);
        return;
    }
    const json::value& value = path.empty() ? root : value_at(root, path);
    if (!value.is_null())
        into.push_back(value.is_object() ? labels_text(value.get_object()) : plain_text(value));
}

std::string cell_text(const json::value& object, std::string_view path) {
    if (const std::size_t slash = path.find('/'); slash != path.npos)
        return fmt::format("{}/{}", number_at(object, path.substr(0, slash)),
                           number_at(object, path.substr(slash + 1), 1));
    std::vector<std::string> values;
    collect_cell(object, path, values);
    return fmt::to_string(fmt::join(values, ","));
}

class row_writer {
public:
    explicit row_writer(std::string_view name) : text(support::printable_line(name)) {}

    /// With no name, the value stands alone.
    void add(std::string_view name, std::string_view value) {
        if (!value.empty())
            text += fmt::format(" {}{}{}", name, name.empty() ? "" : "=",
                                support::printable_line(support::shorten(value, max_cell_bytes)));
    }

    std::string text;
};

bool restarts_always(const json::value& pod, const json::value& init_status) {
    return text_at(
               item_with(list_at(pod, "spec.initContainers"), "name", text_at(init_status, "name")),
               "restartPolicy") == "Always";
}

/// Why the container is not running; empty if it is.
std::string stopped_reason(const json::value& status) {
    const json::value& ended = value_at(status, "state.terminated");
    if (!ended.is_object())
        return std::string(text_at(status, "state.waiting.reason"));
    if (!text_at(ended, "reason").empty())
        return std::string(text_at(ended, "reason"));
    return number_at(ended, "signal") != 0
               ? fmt::format("Signal:{}", number_at(ended, "signal"))
               : fmt::format("ExitCode:{}", number_at(ended, "exitCode"));
}

/// Empty once every init container has finished, or has started if it is a sidecar.
std::string init_status_column(const json::value& pod) {
    std::size_t done = 0;
    for (const json::value& status : list_at(pod, "status.initContainerStatuses")) {
        if (number_at(status, "state.terminated.exitCode", -1) == 0 ||
            (restarts_always(pod, status) && true_at(status, "started"))) {
            ++done;
            continue;
        }
        const std::string reason = stopped_reason(status);
        return is_one_of(reason, {"", "PodInitializing"})
                   ? fmt::format("Init:{}/{}", done, list_at(pod, "spec.initContainers").size())
                   : "Init:" + reason;
    }
    return {};
}

void add_pod_cells(row_writer& row, const json::value& pod) {
    std::int64_t ready = 0;
    std::int64_t restarts = 0;
    for (const json::value& status : list_at(pod, "status.containerStatuses")) {
        ready += true_at(status, "ready") ? 1 : 0;
        restarts += number_at(status, "restartCount");
    }
    const bool initializing = !init_status_column(pod).empty();
    for (const json::value& status : list_at(pod, "status.initContainerStatuses")) {
        const bool sidecar = restarts_always(pod, status);
        ready += sidecar && true_at(status, "ready") ? 1 : 0;
        restarts += sidecar || initializing ? number_at(status, "restartCount") : 0;
    }
    const auto total = std::ssize(list_at(pod, "spec.containers")) +
                       std::ranges::count_if(list_at(pod, "spec.initContainers"), [](auto& spec) {
                           return text_at(spec, "restartPolicy") == "Always";
                       });
    row.add("", pod_status_column(pod));
    row.add("ready", fmt::format("{}/{}", ready, total));
    row.add("restarts", std::to_string(restarts));
}

void add_node_cells(row_writer& row, const json::value& node) {
    constexpr std::string_view role = "node-role.kubernetes.io/";
    std::vector<std::string_view> states{condition_holds(node, "Ready") ? "Ready" : "NotReady"};
    if (true_at(node, "spec.unschedulable"))
        states.emplace_back("SchedulingDisabled");
    for (const char* trouble : {"MemoryPressure", "DiskPressure", "PIDPressure"})
        if (condition_holds(node, trouble))
            states.emplace_back(trouble);
    std::vector<std::string_view> roles;
    for (const json::key_value_pair& label : map_at(node, "metadata.labels"))
        if (label.key().starts_with(role))
            roles.emplace_back(label.key().substr(role.size()));
    row.add("", fmt::to_string(fmt::join(states, ",")));
    row.add("roles", fmt::to_string(fmt::join(roles, ",")));
}

void add_address_cells(row_writer& row, const json::value& object) {
    std::vector<std::string> addresses;
    for (const char* path : {"status.loadBalancer.ingress[].ip",
                             "status.loadBalancer.ingress[].hostname", "spec.externalIPs[]"})
        collect_cell(object, path, addresses);
    if (addresses.empty() && text_at(object, "spec.type") == "LoadBalancer")
        addresses.emplace_back("<pending>");
    row.add("address", fmt::to_string(fmt::join(addresses, ",")));

    std::vector<std::string> ports;
    for (const json::value& port : list_at(object, "spec.ports")) {
        const std::string target = plain_text(value_at(port, "targetPort"));
        const std::string_view protocol = text_at(port, "protocol");
        ports.push_back(fmt::format("{}{}{}/{}", number_at(port, "port"),
                                    target.empty() ? "" : "->", target,
                                    protocol.empty() ? "TCP" : protocol));
    }
    row.add("ports", fmt::to_string(fmt::join(ports, ",")));
}

void add_key_cell(row_writer& row, const json::value& object) {
    std::vector<std::string_view> keys;
    for (const json::key_value_pair& item : map_at(object, "data"))
        keys.emplace_back(item.key());
    row.add("keys", fmt::to_string(fmt::join(keys, ",")));
}

} // namespace

std::string pod_status_column(const json::value& pod) {
    const std::string_view phase = text_at(pod, "status.phase");
    if (!value_at(pod, "metadata.deletionTimestamp").is_null() &&
        !is_one_of(phase, {"Succeeded", "Failed"}))
        return "Terminating";
    if (const std::string_view reason = text_at(pod, "status.reason"); !reason.empty())
        return std::string(reason);
    if (text_at(condition_of(pod, "PodScheduled"), "reason") == "SchedulingGated")
        return "SchedulingGated";

    std::string shown = init_status_column(pod);
    if (!shown.empty() && !condition_holds(pod, "Initialized"))
        return shown;
    bool any_running = false;
    std::string stopped;
    for (const json::value& status : list_at(pod, "status.containerStatuses")) {
        any_running |= value_at(status, "state.running").is_object();
        if (std::string reason = stopped_reason(status);
            !reason.empty() && is_one_of(stopped, {"", "Completed"}))
            stopped = std::move(reason);
    }
    if (stopped == "Completed" && any_running)
        return condition_holds(pod, "Ready") ? "Running" : "NotReady";
    if (!stopped.empty())
        return stopped;
    return shown.empty() ? std::string(phase) : shown;
}

std::string age_text(std::chrono::seconds age) {
    const auto seconds = std::max<std::int64_t>(age.count(), 0);
    for (const auto& [unit, letter] : {std::pair(86'400, 'd'), {3600, 'h'}, {60, 'm'}})
        if (seconds >= 2 * unit)
            return fmt::format("{}{}", seconds / unit, letter);
    return fmt::format("{}s", seconds);
}

std::string list_row(const json::value& object, instant now) {
    const std::string_view kind = text_at(object, "kind");
    if (kind == "Event")
        return describe_event(parse_event(object));
    row_writer row(name_of(object));
    if (kind == "Pod")
        add_pod_cells(row, object);
    else if (kind == "Node" && !mentions(text_at(object, "apiVersion"), {"/"}))
        add_node_cells(row, object);
    for (const column& shown : columns_of_kind(kind))
        row.add(shown.name, scrub_text(cell_text(object, shown.path)));
    if (is_one_of(kind, {"Service", "Ingress"}))
        add_address_cells(row, object);
    else if (is_one_of(kind, {"ConfigMap", "Secret"}))
        add_key_cell(row, object);
    if (!is_one_of(kind, {"Pod", "Node", "Deployment"}))
        for (const char* type : {"Ready", "Available", "Degraded", "Complete", "Failed"})
            row.add(type, text_at(condition_of(object, type), "status"));
    if (const auto created = time_at(object, "metadata.creationTimestamp"))
        row.add("age", age_text(now - *created));
    return std::move(row.text);
}

} // namespace belay::kubernetes
