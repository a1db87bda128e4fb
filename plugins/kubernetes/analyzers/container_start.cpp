// What keeps a container from starting: its image, its configuration, its volumes, its sandbox.
#include "analyzers/rules.hpp"

#include "engine/quantity.hpp"

namespace belay::kubernetes {
namespace {

std::string_view missing_config_in(std::string_view message) {
    if (mentions(message, {"couldn't find key", "references non-existent"}))
        return "key_missing";
    static const subcause_keywords kinds[]{
        {"secret_missing", {"secret \"", "secrets \""}},
        {"configmap_missing", {"configmap \"", "configmaps \""}}};
    return mentions(message, {"\" not found"}) ? subcause_in(message, kinds) : "";
}

bool has_tiny_memory_limit(const json::value& pod) {
    constexpr double runtime_bytes = 16 << 20;
    return std::ranges::all_of(list_at(pod, "spec.containers"), [](const json::value& spec) {
        const auto limit = parse_quantity(value_at(spec, "resources.limits.memory"));
        return limit && *limit < runtime_bytes;
    });
}

/// The runtime's own start-up counts against the pod's limit. When the kernel kills it, it often
/// reports only a broken pipe.
bool lacks_memory_to_start(const json::value& pod, std::string_view message) {
    return mentions(message, {"OOM-killed", "OOM: the memory limit", "memory limit too low",
                              "Minimum memory limit allowed", "set memory limit"}) ||
           (mentions(message, {"init-p", "from pipe", "procReady", "signal: killed",
                               "container that has stopped", "limit_in_bytes"}) &&
            has_tiny_memory_limit(pod));
}

/// In the words of containerd, CRI-O and Docker.
std::string_view pull_failure_in(std::string_view message) {
    static const subcause_keywords failures[]{
        {"invalid_image_name", {"InvalidImageName", "invalid reference format"}},
        {"pull_disabled", {"ErrImageNeverPull"}},
        {"pull_rate_limited", {"toomanyrequests", "429 Too Many Requests", "pull QPS exceeded"}},
        {"registry_unresolved", {"no such host", "server misbehaving", "failure in name resol"}},
        {"wrong_platform",
         {"no match for platform", "no matching manifest for", "no image found in"}},
        // The kubelet appends the errors of the other credentials that it tried.
        {"image_not_found", {"code = NotFound"}},
        {"pull_unauthorized",
         {"401 Unauthorized", "unauthorized:", "authentication required",
          "no basic auth credentials", "denied: "}},
        {"image_not_found", {": not found", "manifest unknown", "name unknown", "404 Not Found"}},
        {"registry_unreachable",
         {"i/o timeout", "connection refused", "no route to host", "network is unreachable",
          "x509: ", "TLS handshake timeout", "HTTP response to HTTPS client"}},
        // A mirror, which containerd asks with `?ns=`, also forbids what it does not have.
        {"", {"?ns="}},
        {"pull_unauthorized", {"403 Forbidden"}}};
    return subcause_in(message, failures);
}

/// Docker Hub does not tell a missing repository from a private one. But its official images are
/// all public, and the kubelet reports a pull secret that it cannot find.
std::string_view docker_hub_refusal(container& one, evidence& seen) {
    const std::string_view image = text_at(one.spec, "image");
    if (!mentions(image, {"/"}) || image.starts_with("docker.io/library/"))
        return "image_not_found";
    const event* no_secret = last_event(one.events(), "FailedToRetrieveImagePullSecret");
    if (!no_secret)
        return {};
    seen.push_back(observe(*no_secret));
    return "pull_unauthorized";
}

diagnosis diagnose_sandbox(const json::value& pod, const event& failed, object_cache& cache) {
    evidence seen{observe(failed), observe(pod, "spec.nodeName")};
    if (lacks_memory_to_start(pod, failed.message)) {
        for (const json::value& status : list_at(pod, "status.containerStatuses"))
            seen.push_back(container(pod, status, false, cache).memory_limit());
        return diagnosis::of(pod_finding(pod, cache, cause::oom_killed, "memory_limit", seen),
                             container_causes);
    }
    // A runtime that does not answer is the node's fault, which only the node can show.
    if (mentions(failed.message, {"code = Unavailable"}) &&
        !cache.find("Node", "", text_at(pod, "spec.nodeName")))
        return diagnosis::inconclusive(std::move(seen));
    const bool network = failed.reason == "NetworkNotReady" ||
                         mentions(failed.message, {"network for sandbox", "pod network", "cni",
                                                   "CNI", "network for pod"});
    return diagnosis::of(pod_finding(pod, cache, cause::start_blocked,
                                     network ? "network_setup_failed" : "sandbox_failed", seen),
                         container_causes);
}

diagnosis diagnose_volume(const json::value& pod, const event& failed, object_cache& cache) {
    const evidence seen{observe(failed), observe(pod, "spec.nodeName")};
    if (const std::string_view missing = missing_config_in(failed.message); !missing.empty()) {
        finding found = pod_finding(pod, cache, cause::missing_config, missing, seen);
        found.detail = failed.message;
        return diagnosis::of(std::move(found), container_causes);
    }
    std::string_view subcause =
        failed.reason == "FailedAttachVolume" ? "attach_failed" : "mount_failed";
    if (mentions(failed.message, {"Multi-Attach"}))
        subcause = "attached_elsewhere";
    finding found = pod_finding(pod, cache, cause::volume_mount_failed, subcause, seen);
    // A busy kubelet often misses its one-second wait for a ConfigMap or Secret, and tries again.
    if (failed.count == 1 && mentions(failed.message, {"failed to sync"}))
        found.harm = harm::latent;
    return diagnosis::of(std::move(found), run_causes);
}

} // namespace

diagnosis diagnose_image(container& one, evidence seen) {
    seen.push_back(one.spec_field("image"));
    if (const event* why = one.own_event("Failed", {"Failed to pull"}))
        seen.push_back(observe(*why));
    std::string messages;
    for (const observation& part : seen)
        messages.append(part.value).append("\n");
    // containerd words any registry's refusal in this way, and may then give the reason.
    const bool is_ambiguous = mentions(messages, {"repository does not exist or may require"}) &&
                              !mentions(messages, {"no basic auth credentials", "code = NotFound"});
    const std::string_view subcause =
        is_ambiguous ? docker_hub_refusal(one, seen) : pull_failure_in(messages);
    if (subcause == "pull_unauthorized")
        seen.push_back(observe(one.pod, "spec.imagePullSecrets"));
    finding found = one.found(cause::image_pull_failed, subcause, std::move(seen));
    found.detail = text_at(one.spec, "image");
    return diagnosis::of(std::move(found), container_causes);
}

diagnosis diagnose_failed_start(container& one, std::string_view message, evidence seen) {
    const auto conclude = [&](cause which, std::string_view subcause) {
        finding found = one.found(which, subcause, std::move(seen));
        if (which == cause::missing_config)
            found.detail = message;
        return diagnosis::of(std::move(found), container_causes);
    };
    if (const std::string_view missing = missing_config_in(message); !missing.empty())
        return conclude(cause::missing_config, missing);
    if (lacks_memory_to_start(one.pod, message)) {
        seen.push_back(one.memory_limit());
        return conclude(cause::oom_killed, "memory_limit");
    }
    if (mentions(message, {"runAsNonRoot"}))
        return conclude(cause::start_blocked, "runs_as_root");
    // In the words of runc, crun, containerd, CRI-O and Docker.
    if (mentions(message, {"exec: \"", "exec: \\\"", "executable file", "exec format error",
                           "no command specified", "No command specified", "exec container process",
                           "exec user process caused", "open executable"})) {
        static const subcause_keywords faults[]{
            {"wrong_architecture", {"exec format error"}},
            {"not_executable", {"ermission denied", "is a directory"}},
            {"command_not_found", {"not found", "o such file"}}};
        seen.push_back(one.spec_field("command"));
        return conclude(cause::bad_command, subcause_in(message, faults));
    }
    const cause_set open{cause::bad_command, cause::missing_config, cause::volume_mount_failed};
    if (message.empty())
        return diagnosis::inconclusive(std::move(seen));
    return diagnosis::of(one.found(cause::start_blocked, "container_create_failed", seen),
                         container_causes - open);
}

diagnosis diagnose_setup(const json::value& pod, object_cache& cache) {
    if (diagnosis claims = diagnose_claims(pod, cache); !claims.findings.empty())
        return claims;
    // An unread event may show that the pod is past this stage.
    if (cache.missing_events(pod))
        return {};
    const auto events = cache.events_of(pod);
    const event* progress = last_event(events, [](const event& one) {
        return is_one_of(one.reason, {"Pulling", "Pulled", "Created", "Started"});
    });
    const auto latest = [&](std::initializer_list<std::string_view> reasons) {
        return last_event(events, [&](const event& one) {
            // Skip the kubelet's generic "Unable to ..." event, which would hide the real error
            // before it.
            return is_one_of<std::string_view>(one.reason, reasons) &&
                   !one.message.starts_with("Unable to ") &&
                   (!progress || progress->time < one.time);
        });
    };
    const event* volume = latest({"FailedMount", "FailedAttachVolume", "FailedMapVolume"});
    const event* attached = latest({"SuccessfulAttachVolume"});
    if (volume && attached && volume->reason == "FailedAttachVolume" &&
        attached->time >= volume->time)
        volume = nullptr;
    // Volumes are mounted before the sandbox is made.
    const event* sandbox = latest({"FailedCreatePodSandBox", "NetworkNotReady"});
    if (!sandbox || (volume && volume->time > sandbox->time))
        return volume ? diagnose_volume(pod, *volume, cache) : diagnosis();
    return diagnose_sandbox(pod, *sandbox, cache);
}

diagnosis diagnose_waiting_init(container& one) {
    if (!(one.uptime() > 2min))
        return {.ruled_out = container_causes};
    evidence seen{one.status_field("state.running.startedAt"), one.spec_field("command"),
                  one.spec_field("args")};
    const auto& log = one.cache.log(one.pod, one.name, object_cache::log_use::current);
    if (log)
        seen.emplace_back(title_of(one.pod), fmt::format("log[{}]", one.name), log->tail);
    // Unless its log ends in repeated failures, it may be a long migration.
    if (!log || log->failures.size() < 3 || log->failures.front().from_end > 3)
        return diagnosis::inconclusive(std::move(seen),
                                       container_causes - cause_set{cause::start_blocked});
    return with_calls(one, one.found(cause::start_blocked, "init_container_waiting", seen), log);
}

} // namespace belay::kubernetes
