"""Marks a runbook against the label of a Cloud-OpsBench incident."""

from harness import Json

# A label's cause, and the subcauses that fit. The other labels leave no trace in a snapshot.
EXPECTED = {
    "namespace_cpu_quota_exceeded": ("quota_exceeded", "cpu_quota"),
    "namespace_memory_quota_exceeded": ("quota_exceeded", "memory_quota"),
    "namespace_pod_quota_exceeded": ("quota_exceeded", "pod_quota"),
    "namespace_service_quota_exceeded": ("quota_exceeded", "service_quota"),
    "namespace_storage_quota_exceeded": ("quota_exceeded", "storage_quota"),
    "missing_service_account": ("creation_refused", "service_account_missing"),
    "node_cordon_mismatch": ("placement_mismatch", "node_cordoned"),
    "node_affinity_mismatch": ("placement_mismatch", "node_affinity_unmatched"),
    "node_selector_mismatch": ("placement_mismatch", "node_selector_unmatched"),
    "pod_anti_affinity_conflict": ("placement_mismatch", "pod_anti_affinity"),
    "taint_toleration_mismatch": ("placement_mismatch", "taint_not_tolerated"),
    "cpu_capacity_mismatch": ("insufficient_resources", "insufficient_cpu"),
    "memory_capacity_mismatch": ("insufficient_resources", "insufficient_memory"),
    "pv_binding_occupied": ("volume_unbound", "volume_taken"),
    "pvc_selector_mismatch": ("volume_unbound", "volume_selector_unmatched"),
    "pvc_storage_class_mismatch": ("volume_unbound", "storage_class_unmatched"),
    "pvc_capacity_mismatch": ("volume_unbound", "volume_too_small"),
    "pvc_access_mode_mismatch": ("volume_unbound", "access_mode_unmatched"),
    "volume_mount_permission_denied": ("app_crash", "permission_denied"),
    "missing_secret_binding": ("missing_config", "secret_missing"),
    "incorrect_image_reference": ("image_pull_failed", "image_not_found"),
    "image_registry_dns_failure": ("image_pull_failed", "registry_unresolved"),
    "missing_image_pull_secret": ("image_pull_failed", "pull_unauthorized"),
    "oom_killed": ("oom_killed", "memory_limit"),
    "liveness_probe_incorrect_protocol": ("liveness_probe_failing", "probe_wrong_protocol"),
    "liveness_probe_incorrect_port": ("liveness_probe_failing", "probe_wrong_port"),
    "liveness_probe_incorrect_timing": ("liveness_probe_failing", "probe_too_early"),
    "readiness_probe_incorrect_protocol": ("readiness_probe_failing", "probe_wrong_protocol"),
    "readiness_probe_incorrect_port": ("readiness_probe_failing", "probe_wrong_port"),
    "service_sidecar_port_conflict": ("app_crash", "port_in_use"),
    "mysql_invalid_credentials": ("app_crash", "credentials_rejected"),
    "mysql_invalid_port": ("app_crash", "dependency_unreachable"),
    "service_dns_resolution_failure": ("app_crash", "dns_misconfigured"),
    "db_read_only": ("dependency_failing", "database_read_only"),
    "db_connection_exhaustion": ("dependency_failing", "database_connections_exhausted"),
    "deployment_zero_replicas": ("scaled_to_zero", "no_replicas"),
    "service_selector_mismatch": ("selector_mismatch", "no_pod_selected"),
    "service_port_mapping_mismatch": ("port_mismatch", "target_port_wrong"),
    "service_protocol_mismatch": ("port_mismatch", "protocol_wrong"),
    "service_env_var_address_mismatch": ("bad_address", "unknown_service unknown_service_port"),
    "gateway_misroute": ("bad_address", "wrong_route"),
    "containerd_unavailable": ("node_not_ready", "runtime_down"),
    "kubelet_unavailable": ("node_not_ready", "kubelet_down"),
    "kube_scheduler_unavailable": ("not_scheduled", "scheduler_down"),
}


def mark(runbook: Json | None, truth: Json) -> str:
    if not runbook:
        return "no runbook"
    if runbook["status"] != "confirmed":
        return "inconclusive"
    cause, subcauses = EXPECTED.get(truth["fault"], (None, ""))
    level, _, component = truth["component"].partition("/")
    # The label names the application that suffers, even where the fix is to a node or a gateway.
    names = [item["name"] for item in (runbook["target"], *(runbook.get("affects") or []))]
    is_named = any(name == component or name.startswith(component + "-") for name in names)
    needs_no_name = level == "namespace" or subcauses == "scheduler_down"
    if not (is_named or needs_no_name) or runbook["cause"] != cause:
        return "wrong"
    if not runbook.get("subcause"):
        return "vague"
    return "right" if runbook["subcause"] in subcauses.split() else "wrong"
