#include "engine/causes.hpp"

#include <algorithm>

namespace belay::kubernetes {
namespace {

std::vector<cause_row> all_causes() {
    const std::vector<subcause_row> probe_faults{
        {"probe_wrong_port", "the probe goes to a port that the container does not serve",
         "Point the probe at the port that the program listens on."},
        {"probe_wrong_protocol", "the probe speaks another protocol than the port does",
         "Use the handler and scheme that the port speaks: httpGet, grpc or tcpSocket."},
        {"probe_wrong_path", "the probe's path answers 404",
         "Set the probe's path to the program's health endpoint."},
        {"probe_timed_out", "the program answers more slowly than the probe allows",
         "Find why it is slow (CPU limit, load, a dependency), or raise timeoutSeconds."},
        {"reports_unhealthy", "the program answers the probe with a server error",
         "Read its log for the check that fails."}};
    const auto probe_faults_and = [&](const subcause_row& own) {
        std::vector<subcause_row> rows = probe_faults;
        rows.push_back(own);
        return rows;
    };
    // One row a line.
    // clang-format off
    return {
        {cause::node_not_ready, "node_not_ready", "the node is not ready", "Log in to the node and read `journalctl -u kubelet`, or replace the node.", {
            {"kubelet_down", "the kubelet has stopped reporting", "Check that the machine is up and reaches the API server, then restart its kubelet."},
            {"runtime_down", "the node's container runtime is down", "Restart containerd or CRI-O on the node, and read its journal."},
            {"network_not_ready", "the node's network plugin is not ready", "Repair the network plugin's pod on this node."}}},
        {cause::node_pressure, "node_pressure", "the node is short of a resource and takes no new pods", "Free the resource on the node, or add a node.", {
            {"disk_pressure", "the node is short of disk space", "Free disk space on the node (images, logs, emptyDir volumes), or enlarge its disk."},
            {"memory_pressure", "the node is short of memory", "Move or limit the pods that use the most memory on the node."},
            {"pid_pressure", "the node is short of process ids", "Find the pod that leaks processes, and set podPidsLimit."}}},
        {cause::dependency_failing, "dependency_failing", "a database refuses its clients' work", "Read the database's log.", {
            {"database_read_only", "the database refuses writes", "Find why it is read-only (a failover, a full disk, a setting) before you allow writes: two writable copies diverge."},
            {"database_connections_exhausted", "the database has no connection left", "Find who holds the connections, then shrink the clients' pools or raise the server's limit."},
            {"database_full", "the database is out of disk space or memory", "Enlarge its volume or memory limit, or remove data."}}},
        {cause::quota_exceeded, "quota_exceeded", "a ResourceQuota refuses a new object", "Raise the quota, or lower what the namespace uses.", {
            {"cpu_quota", "the namespace's CPU quota is used up"},
            {"memory_quota", "the namespace's memory quota is used up"},
            {"pod_quota", "the namespace's quota of pods is used up"},
            {"service_quota", "a Service that is called does not exist, and the quota of Services is used up", "Raise the quota or delete an unused Service, then create the missing one."},
            {"storage_quota", "the namespace's storage quota has no room for a claim", "Raise the quota or delete an unused claim, then create what was refused."}}},
        {cause::creation_refused, "creation_refused", "the API server refuses its pods", "Change what the refusal names.", {
            {"service_account_missing", "its service account does not exist", "Create the service account with its roles, or correct serviceAccountName."},
            {"limits_required", "a quota requires requests or limits that its pods lack", "Choose values for the resources that the refusal names, or add a LimitRange with defaults."},
            {"limit_range", "its resources are outside a LimitRange", "Choose requests and limits within the range."},
            {"pod_security", "its pods violate the namespace's Pod Security level", "Set the securityContext fields that the refusal lists."},
            {"webhook_unavailable", "an admission webhook cannot be reached", "Restore the webhook's Service and pods. If it blocks its own pods, exempt its namespace."},
            {"webhook_denied", "an admission webhook or policy denies its pods", "Change the pod template to meet the policy."}}},
        {cause::not_scheduled, "not_scheduled", "no scheduler has looked at its pod", "Check the scheduler.", {
            {"scheduler_down", "the default scheduler has not looked at its pod", "Check kube-scheduler on the control plane: its pod, its log and its Lease in kube-system."},
            {"scheduler_missing", "the scheduler that it names has not looked at its pod", "Start that scheduler, or correct schedulerName."},
            {"scheduling_gated", "a scheduling gate holds its pod", "Check the controller that owns the gate."}}},
        {cause::insufficient_resources, "insufficient_resources", "no eligible node has room for it", "Lower its requests to what it needs, or add capacity.", {
            {"insufficient_cpu", "no eligible node has the CPU that it requests"},
            {"insufficient_memory", "no eligible node has the memory that it requests"},
            {"insufficient_storage", "no eligible node has the ephemeral storage that it requests"},
            {"insufficient_extended_resource", "no eligible node has the devices or huge pages that it requests", "Check the device plugin, or add a node that has the resource."},
            {"too_many_pods", "every eligible node has its maximum of pods", "Add a node, or raise the kubelet's maxPods."},
            {"volume_limit", "every eligible node has its maximum of volumes", "Add a node, or move pods with volumes."}}},
        {cause::placement_mismatch, "placement_mismatch", "its placement rules exclude every node", "Relax the rule, or add a node that meets it.", {
            {"node_selector_unmatched", "no node has all the labels of its nodeSelector", "Correct the nodeSelector, or label the nodes that are meant."},
            {"node_affinity_unmatched", "no node meets its required node affinity", "Correct the affinity, or label the nodes that are meant."},
            {"node_cordoned", "its eligible nodes are cordoned", "Uncordon a node whose maintenance is over."},
            {"taint_not_tolerated", "its eligible nodes have a taint that it does not tolerate", "Tolerate the taint if the pod belongs there, or add a node without it."},
            {"pod_anti_affinity", "anti-affinity excludes every eligible node", "Add a node, run fewer replicas, or make the rule preferred. In a rollout, maxUnavailable: 1 frees a node."},
            {"pod_affinity", "no node runs the pods that it must be near"},
            {"topology_spread", "its spread constraint excludes every eligible node"},
            {"host_port_taken", "its host port is taken on every eligible node", "Drop the hostPort, choose another, or add a node."},
            {"volume_node_conflict", "its volume is in another zone or on another node", "Make a node available where the volume is."}}},
        {cause::volume_unbound, "volume_unbound", "a claim has no volume", "Read the claim's events, and provide a volume that fits it.", {
            {"claim_missing", "a claim that it mounts does not exist", "Create the claim, or correct claimName."},
            {"storage_class_unmatched", "no storage class or volume has the claim's class", "Create the class, or create the claim again with one that exists: the field cannot be changed."},
            {"volume_too_small", "the volume that would fit is too small", "Provide a larger volume, or create the claim again with a smaller request."},
            {"access_mode_unmatched", "the volume that would fit lacks the claim's access mode", "Provide a volume with that mode, or create the claim again with the volume's."},
            {"volume_mode_unmatched", "the volume that would fit has another volumeMode"},
            {"volume_selector_unmatched", "no volume has the labels that the claim selects", "Label the volume that is meant, or create the claim again with another selector."},
            {"volume_taken", "the volume that would fit belongs to another claim", "Provide another volume. The one that is taken holds the other claim's data."},
            {"provisioning_failed", "the provisioner fails to make the volume", "Fix what the provisioner's error names."},
            {"provisioner_missing", "no provisioner answers the claim", "Install or restart the CSI driver of its storage class."},
            {"awaiting_first_pod", "its class makes a volume only once a pod that mounts it is scheduled", "This is normal. Start such a pod, or find why it is not scheduled."},
            {"volume_lost", "the claim's volume is gone", "Restore the PersistentVolume, or the data from a backup."}}},
        {cause::volume_mount_failed, "volume_mount_failed", "a volume cannot be attached or mounted", "Fix what the event names, and check the storage driver's pod on the node.", {
            {"attached_elsewhere", "its volume is attached to another node", "Stop the pod that holds the volume. A Deployment with such a volume needs the Recreate strategy."},
            {"attach_failed", "its volume cannot be attached to the node"},
            {"mount_failed", "its volume cannot be mounted"}}},
        {cause::image_pull_failed, "image_pull_failed", "its image cannot be pulled", "Check the image's name and tag, and the pod's imagePullSecrets.", {
            {"image_not_found", "the registry has no such image or tag", "Set an image and tag that exist, or push this one."},
            {"registry_unresolved", "the registry's name does not resolve", "Correct the registry's name in the image, or the nodes' DNS."},
            {"registry_unreachable", "the node cannot connect to the registry", "Check the nodes' route, proxy and certificates for the registry."},
            {"pull_unauthorized", "the registry refuses the pull without valid credentials", "Add an imagePullSecret that may read this repository."},
            {"pull_rate_limited", "the registry limits the rate of pulls", "Pull with credentials or through a mirror."},
            {"invalid_image_name", "the image's name is not valid", "Correct the image's name."},
            {"pull_disabled", "the node lacks its image, and imagePullPolicy is Never", "Load the image onto the node, or set imagePullPolicy to IfNotPresent."},
            {"wrong_platform", "the image has no build for the node's platform", "Publish a build for it, or select nodes of another architecture."}}},
        {cause::missing_config, "missing_config", "configuration that it refers to does not exist", "Create it, or correct the reference.", {
            {"secret_missing", "a Secret that it refers to does not exist", "Create the Secret in this namespace, or correct its name in the pod template."},
            {"configmap_missing", "a ConfigMap that it refers to does not exist", "Create the ConfigMap in this namespace, or correct its name in the pod template."},
            {"key_missing", "a key that it refers to is not in the ConfigMap or Secret", "Add the key, or correct its name in the pod template."}}},
        {cause::start_blocked, "start_blocked", "its containers cannot start", "Fix what the message names.", {
            {"network_setup_failed", "the network plugin cannot set up its pod", "Check the network plugin's pod on the node, and its free addresses."},
            {"sandbox_failed", "the runtime cannot create its pod's sandbox", "Read the container runtime's journal on the node."},
            {"container_create_failed", "the runtime cannot create or start its container"},
            {"runs_as_root", "runAsNonRoot is set and the image's user is root or has no number", "Set runAsUser to a user that the image supports."},
            {"post_start_hook_failed", "its postStart hook fails", "Fix or remove the hook."},
            {"init_container_waiting", "an init container waits for something that does not answer", "Provide what it waits for, or correct the address."}}},
        {cause::bad_command, "bad_command", "its command cannot be executed", "Correct the command, or use an image that has it.", {
            {"command_not_found", "its command is not in the image"},
            {"not_executable", "its command is not executable"},
            {"wrong_architecture", "its program is for another processor", "Use an image for the node's architecture."}}},
        {cause::oom_killed, "oom_killed", "it is killed for lack of memory", "Check the node's memory, and set a request and a limit that fit the program.", {
            {"memory_limit", "it is killed at its memory limit", "Choose a memory limit above the program's peak, or find its leak."}}},
        {cause::liveness_probe_failing, "liveness_probe_failing", "the kubelet kills it for a failed liveness or startup probe", "Compare the probe with what the program serves.", probe_faults_and(
            {"probe_too_early", "the probe kills it before it has started", "Add a startupProbe, or a delay that is longer than the program's start."})},
        {cause::app_crash, "app_crash", "its program exits", "Read the end of its log, and fix what it names.", {
            {"heap_exhausted", "its runtime is out of heap", "Choose a larger heap and a memory limit above it, or find the leak."},
            {"port_in_use", "its port is already in use", "Give it, or the container or host process that holds the port, another one."},
            {"port_forbidden", "it may not listen on its port", "Use a port above 1023, or set the pod's sysctl net.ipv4.ip_unprivileged_port_start to 0."},
            {"permission_denied", "it is denied access to a file", "Match runAsUser and fsGroup to the file's owner, or mount a writable volume there."},
            {"disk_full", "it has no disk space left", "Enlarge the volume, or remove data."},
            {"credentials_rejected", "a server rejects its credentials", "Put the user and password that the server expects into its Secret, then restart it."},
            {"certificate_invalid", "it does not trust a server's certificate", "Renew the certificate, or give the program the right CA."},
            {"dns_misconfigured", "its pod's DNS settings bypass the cluster's DNS", "Use dnsPolicy ClusterFirst, or ClusterFirstWithHostNet with hostNetwork."},
            {"unknown_host", "a host name that it needs does not resolve", "Correct the name in its configuration, or check the cluster's DNS."},
            {"dependency_unreachable", "it cannot connect to a server that it needs", "Compare the host and port in its configuration and Secrets with the server's Service."}}},
        {cause::readiness_probe_failing, "readiness_probe_failing", "it runs but fails its readiness probe", "Compare the probe with what the program serves.", probe_faults_and(
            {"probe_flapping", "it keeps failing its readiness probe for a while", "Find why it is slow at times, or raise timeoutSeconds and failureThreshold."})},
        {cause::evicted, "evicted", "its pod was evicted", "Read why, and set requests that match what it uses.", {
            {"node_memory", "it was evicted from a node that was short of memory"},
            {"node_disk", "it was evicted from a node that was short of disk space or inodes", "Free disk space on the node, and request the ephemeral storage that it uses."},
            {"storage_limit", "it was evicted for exceeding its own storage limit", "Write less to local disk, or choose a higher limit."}}},
        {cause::stuck_terminating, "stuck_terminating", "its pod does not finish terminating", "Check the kubelet and the runtime on its node.", {
            {"finalizer", "a finalizer holds its deleted pod", "Repair the controller that owns the finalizer. Removing it by hand skips that clean-up."}}},
        {cause::selector_mismatch, "selector_mismatch", "its selector matches no pod", "Set the selector to the labels of the pods that are meant, or deploy them.", {
            {"no_pod_selected", "its selector matches no pod, and no workload would make one"}}},
        {cause::port_mismatch, "port_mismatch", "it forwards to a port that its pods do not serve", "Set targetPort and protocol to what the pods listen on.", {
            {"target_port_wrong", "its targetPort is not a port of its pods"},
            {"protocol_wrong", "its port has another protocol than its pods' port"}}},
        {cause::load_balancer_pending, "load_balancer_pending", "its load balancer has no address", "Check that the cluster has a load balancer controller, and read its log.", {
            {"provisioning_failed", "the controller fails to make its load balancer", "Fix the controller's error, which the evidence quotes. It then tries again."}}},
        {cause::bad_address, "bad_address", "it uses an address that leads nowhere", "Correct the address.", {
            {"unknown_service", "it uses the name of a Service that does not exist", "Correct the name, or create the Service."},
            {"unknown_service_port", "it uses a port that the Service does not have", "Use one of the Service's ports."},
            {"wrong_route", "a route leads to another Service than its path names, which no route reaches", "If that is not intended, point the route at the Service that its path names and reload the gateway."},
            {"dns_misconfigured", "it cannot resolve Services, as its pod's DNS settings bypass the cluster's DNS", "Use dnsPolicy ClusterFirst, or ClusterFirstWithHostNet with hostNetwork."}}},
        {cause::traffic_blocked, "traffic_blocked", "a NetworkPolicy does not allow the traffic", "If the traffic is wanted, add a rule that allows it.", {
            {"ingress_denied", "a NetworkPolicy does not let callers in"},
            {"egress_denied", "a NetworkPolicy does not let its calls out"}}},
        {cause::scaled_to_zero, "scaled_to_zero", "it runs no pods", "Scale it up, unless it was stopped on purpose.", {
            {"no_replicas", "it is scaled to zero replicas"}}},
        {cause::rollout_stalled, "rollout_stalled", "its rollout does not progress", "Look at the newest ReplicaSet's pods, or undo the rollout.", {
            {"progress_deadline", "its rollout has passed its progress deadline"}}},
        {cause::job_failed, "job_failed", "the Job has failed", "Read its pods' logs, then run it again.", {
            {"deadline_exceeded", "the Job ran past activeDeadlineSeconds", "Find why it is slow, or choose a longer deadline, then run it again."},
            {"backoff_limit", "the Job has used up its retries"}}},
        {cause::job_stalled, "job_stalled", "a Job does not finish", "Read its pod's log, and set activeDeadlineSeconds.", {
            {"sidecar_running", "its work is done, and an injected container keeps its pod running", "Have the container injected as a native sidecar (an init container with restartPolicy Always), or not at all."},
            {"previous_run_active", "it skips its runs, as an earlier one is still active", "Find why that run does not end, and set activeDeadlineSeconds in the job template."}}},
        {cause::suspended, "suspended", "it is suspended", "Resume it, unless it was stopped on purpose.", {
            {"rollout_paused", "its rollout is paused"},
            {"job_suspended", "the Job or CronJob is suspended"}}},
        {cause::autoscaler_failing, "autoscaler_failing", "the autoscaler cannot scale", "Fix what its condition names.", {
            {"metrics_unavailable", "the autoscaler cannot get its metrics", "Check the metrics server or adapter, and that the pods have requests."},
            {"scale_target_missing", "the autoscaler cannot read its target", "Correct scaleTargetRef."},
            {"at_max_replicas", "the autoscaler wants more than maxReplicas", "Choose a higher maxReplicas, or lower the load."}}},
        {cause::disruption_blocked, "disruption_blocked", "the budget allows no eviction", "Add a replica, or relax the budget.", {
            {"budget_too_strict", "the budget allows no eviction even with every pod healthy"}}},
        {cause::condition_failing, "condition_failing", "it reports a failure in its own status", "Fix what the condition names, and read its controller's log.", {
            {"not_ready", "it reports that it is not ready or not available"},
            {"degraded", "it reports that it is degraded"},
            {"stalled", "it reports that it is stalled or has failed"}}},
        {cause::healthy, "healthy", "no rule finds a fault; latency and errors inside the application were not checked", ""},
    };
    // clang-format on
}

} // namespace

std::span<const cause_row> cause_table() {
    static const std::vector<cause_row> rows = all_causes();
    return rows;
}

const cause_row& row_of(cause which) {
    return *std::ranges::find(cause_table(), which, &cause_row::id);
}

const subcause_row* row_of(cause which, std::string_view subcause) {
    const std::vector<subcause_row>& rows = row_of(which).subcauses;
    const auto found = std::ranges::find(rows, subcause, &subcause_row::name);
    return found == rows.end() ? nullptr : &*found;
}

std::optional<cause> parse_cause(std::string_view name) {
    const auto found = std::ranges::find(cause_table(), name, &cause_row::name);
    return found == cause_table().end() ? std::nullopt : std::optional(found->id);
}

std::vector<std::string_view> cause_names() {
    std::vector<std::string_view> names;
    for (const cause_row& row : cause_table())
        names.push_back(row.name);
    return names;
}

} // namespace belay::kubernetes
