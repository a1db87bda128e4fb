#include "analyzers/rules.hpp"

#include "engine/container.hpp"
#include "support/text/text.hpp"

#include <fmt/format.h>

namespace belay::kubernetes {
namespace {

using namespace std::chrono_literals;
using std::chrono::seconds;

constexpr std::size_t max_log_evidence_bytes = 1500;

bool names_missing_config(std::string_view message) {
    return mentions(message, {"couldn't find key", "references non-existent"}) ||
           (mentions(message, {"configmap \"", "configmaps \"", "secret \"", "secrets \""}) &&
            mentions(message, {"\" not found"}));
}

/// In the words of runc, crun, containerd, CRI-O and Docker.
bool names_bad_command(std::string_view message) {
    return mentions(message,
                    {"exec: \"", "exec: \\\"", "executable file", "exec format error",
                     "no command specified", "No command specified", "exec container process",
                     "exec user process caused", "open executable"});
}

/// When execve fails after the container has started, the runtime's one line is all of the log.
bool log_shows_bad_command(std::string_view log) {
    return support::split_lines(log).size() == 1 &&
           (mentions(log, {"exec user process caused", "exec container process"}) ||
            (log.starts_with("exec ") &&
             mentions(log, {": exec format error", ": no such file or directory",
                            ": permission denied"})));
}

class container_rules : container {
public:
    using container::container;

    diagnosis diagnose() {
        if (value_at(status_, "state.running").is_object())
            return running();
        if (value_at(status_, "state.terminated").is_object())
            return terminated();
        return waiting();
    }

private:
    diagnosis waiting() {
        const std::string_view reason = text_at(status_, "state.waiting.reason");
        const std::string_view message = text_at(status_, "state.waiting.message");
        evidence seen{status_field("state.waiting.reason"), status_field("state.waiting.message")};

        if (is_one_of(reason,
                      {"ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull",
                       "RegistryUnavailable", "ImageInspectError", "SignatureValidationFailed"})) {
            seen.push_back(spec_field("image"));
            if (const event* why = own_event("Failed", {"Failed to pull"}))
                seen.push_back(observe(*why));
            return diagnosis::found(cause::image_pull_failed, std::move(seen));
        }
        if (is_one_of(reason, {"CreateContainerConfigError", "CreateContainerError",
                               "RunContainerError"})) {
            const event* why = message.empty() ? own_event("Failed", {"Error: "}) : nullptr;
            if (why)
                seen.push_back(observe(*why));
            return failed_start(why ? why->message : message, std::move(seen));
        }
        if (has_run() && !is_one_of(reason, {"ContainerCreating", "PodInitializing"}))
            return ended("lastState.terminated");
        if (reason == "CrashLoopBackOff")
            return diagnosis::doubt(
                causes_between(cause::oom_killed, cause::liveness_probe_failing), seen);
        return {};
    }

    diagnosis terminated() {
        const bool sidecar = init_ && text_at(spec_, "restartPolicy") == "Always";
        const bool pod_ended = text_at(pod_, "status.phase") == "Failed";
        const bool must_run =
            sidecar || (!init_ && is_one_of(text_at(pod_, "spec.restartPolicy"), {"Always", ""}));
        // The kubelet stops sidecars when the pod is done.
        if (sidecar && pod_ended)
            return {};
        if (exit_code("state.terminated") == 0 && (pod_ended || !must_run))
            return {};
        return ended("state.terminated");
    }

    diagnosis running() {
        const bool ready = true_at(status_, "ready");
        const bool held_back = has("readinessProbe") && value_at(status_, "started") != false;
        if (has_run()) {
            const auto looping = is_looping(ready);
            if (looping.value_or(false) || (!ready && !held_back && !init_))
                return ended("lastState.terminated");
            if (!looping)
                return diagnosis::doubt(
                    {cause::oom_killed, cause::app_crash, cause::liveness_probe_failing,
                     cause::readiness_probe_failing, ready ? cause::healthy : cause::bad_command},
                    {status_field("restartCount"), unread_events()});
        }
        return ready || !held_back ? diagnosis() : unready();
    }

    /// Whether a running container is only between two crashes: it has restarted, and has not yet
    /// outlived its last run by much. Nothing if that cannot be told.
    std::optional<bool> is_looping(bool ready) {
        const std::int64_t restarts = number_at(status_, "restartCount");
        const seconds last_run = run_time("lastState.terminated").value_or(0s);
        // After ten minutes the kubelet itself forgets the back-off.
        const seconds proof = last_run > 1h ? 3min : std::clamp<seconds>(2 * last_run, 3min, 10min);
        const auto up = uptime();
        if (up > proof || restarts == 0)
            return false;
        const event* probed = own_event("Unhealthy", {"Liveness probe failed"});
        if (probed && probed->time > time_at(status_, "state.running.startedAt") &&
            was_signalled("lastState.terminated"))
            return true;
        if (ready && restarts < 2)
            return false;
        if (up && (!ready || restarts > 2))
            return true;
        // Few restarts prove little, and so does a start that is later than all that a snapshot
        // can date. But events last only an hour.
        if (!up && !events())
            return std::nullopt;
        return own_event("BackOff", {"restarting"}) || probe_kill("lastState.terminated");
    }

    diagnosis unready() {
        evidence seen{status_field("ready"), spec_field("readinessProbe")};
        const event* failed = own_event("Unhealthy", {"Readiness probe"});
        if (failed && failed->time >= time_at(status_, "state.running.startedAt")) {
            seen.push_back(observe(*failed));
            return diagnosis::found(cause::readiness_probe_failing, std::move(seen));
        }
        seen.push_back(events() ? status_field("state.running.startedAt") : unread_events());
        // Events expire, but a probe that had passed in all this time would have made it ready.
        if (events() &&
            uptime() > seconds(number_at(spec_, "readinessProbe.initialDelaySeconds")) + 5min)
            return diagnosis::found(cause::readiness_probe_failing, std::move(seen));
        return diagnosis::doubt({cause::readiness_probe_failing}, std::move(seen));
    }

    diagnosis failed_start(std::string_view message, evidence seen) {
        if (names_missing_config(message))
            return diagnosis::found(cause::missing_config, std::move(seen));
        if (mentions(message, {"OOM-killed", "OOM: the memory limit"})) {
            seen.push_back(spec_field("resources.limits.memory"));
            return diagnosis::found(cause::oom_killed, std::move(seen));
        }
        if (!names_bad_command(message))
            return diagnosis::doubt({cause::bad_command, cause::missing_config}, std::move(seen));
        seen.push_back(spec_field("command"));
        return diagnosis::found(cause::bad_command, std::move(seen));
    }

    /// `run` is the path of a finished run in the status.
    diagnosis ended(const std::string& run) {
        const std::string_view reason = text_at(status_, run + ".reason");
        const std::string_view message = text_at(status_, run + ".message");
        evidence seen{status_field(run + ".reason"), status_field(run + ".exitCode"),
                      status_field("restartCount")};
        if (!message.empty())
            seen.push_back(status_field(run + ".message"));

        if (reason == "OOMKilled") {
            seen.push_back(spec_field("resources.limits.memory"));
            return diagnosis::found(cause::oom_killed, std::move(seen));
        }
        if (is_one_of(reason, {"StartError", "ContainerCannotRun"}))
            return failed_start(message, std::move(seen));
        if (const event* kill = probe_kill(run)) {
            const bool startup = mentions(kill->message, {"tartup probe"});
            seen.insert(seen.begin(), observe(*kill));
            const event* why =
                own_event("Unhealthy", {startup ? "Startup probe" : "Liveness probe"});
            if (why && why != kill)
                seen.push_back(observe(*why));
            seen.push_back(spec_field(startup ? "startupProbe" : "livenessProbe"));
            return diagnosis::found(cause::liveness_probe_failing, std::move(seen));
        }
        // An exit code does not tell who sent the signal, or what became of a node that restarted.
        if (may_be_probe_kill(run) || was_signalled(run) ||
            is_one_of(reason, {"Unknown", "ContainerStatusUnknown"})) {
            if (!events())
                seen.push_back(unread_events());
            return diagnosis::doubt(
                {cause::oom_killed, cause::app_crash, cause::liveness_probe_failing},
                std::move(seen));
        }
        return exited(run, std::move(seen));
    }

    diagnosis exited(const std::string& run, evidence seen) {
        const bool current = run == "state.terminated";
        const auto log = add_log(!current, seen);
        // A run that has only just ended may have left nothing yet, and its forerunner ended alike.
        if (current && has_run())
            add_log(true, seen);
        // 255 is also what runc exits with when the program is for another processor.
        if (!log && exit_code(run) == 255)
            return diagnosis::doubt({cause::app_crash, cause::bad_command}, std::move(seen));
        if (!is_one_of(exit_code(run), {126, 127}) && !log_shows_bad_command(log.value_or("")))
            return diagnosis::found(cause::app_crash, std::move(seen));
        seen.push_back(spec_field("command"));
        seen.push_back(spec_field("args"));
        return diagnosis::found(cause::bad_command, std::move(seen));
    }

    std::optional<std::string> add_log(bool previous, evidence& seen) {
        auto log = known_.log(pod_, name_, previous);
        // While it waits to restart, its current log is that of the run that ended.
        if (!log && previous && value_at(status_, "state.waiting").is_object())
            if (auto same = known_.log(pod_, name_, false))
                log = std::move(same);
        std::string lines = log ? *log : "(not read: " + log.error().message + ")";
        while (lines.size() > max_log_evidence_bytes)
            lines.erase(0, std::min(lines.find('\n'), lines.size() - 1) + 1);
        seen.emplace_back(title_of(pod_),
                          fmt::format("{}log[{}]", previous ? "previous " : "", name_),
                          lines.empty() ? "(empty)" : lines);
        return log ? std::optional(lines) : std::nullopt;
    }

    /// The event that shows that a liveness or startup probe ended this run, or null.
    const event* probe_kill(const std::string& run) {
        const auto started = time_at(status_, run + ".startedAt");
        const bool stopped = was_signalled(run) || (exit_code(run) == 0 && outlived_probe(run));
        if (const event* kill =
                own_event("Killing", {"failed liveness probe", "failed startup probe"})) {
            // The kubelet rations a pod's events, so in a long loop the last one is of an earlier
            // run.
            if (kill->time > started || (stopped && kill->time + 1h > started))
                return kill;
        }
        // A probe also fails when the program is dying by itself, so this alone needs a sign
        // that it was stopped.
        const event* failed =
            own_event("Unhealthy", {"Liveness probe failed", "Startup probe failed"});
        return failed && failed->time >= started && stopped ? failed : nullptr;
    }

    /// Whether a probe may have ended this run with no event to show it. On SIGTERM nginx exits
    /// with 0, npm with 1, and Go programs with 2, as they do on a panic.
    bool may_be_probe_kill(const std::string& run) {
        if (!outlived_probe(run))
            return false;
        if (!events() || (exit_code(run) == 0 && events()->empty()))
            return true;
        const event* kill = own_event("Killing", {" probe"});
        return kill &&
               (exit_code(run) == 2 ||
                (kill->count > 1 && kill->time + 1h > time_at(status_, run + ".startedAt")));
    }
};

/// A ConfigMap or Secret that is missing as a volume shows only in an event.
diagnosis diagnose_mounts(const json::value& pod, facts& known) {
    const auto events = known.events_of(pod);
    const event* failed = last_event(events, [](const event& happened) {
        return happened.reason == "FailedMount" && names_missing_config(happened.message);
    });
    const event* progress = last_event(events, [](const event& happened) {
        return is_one_of(happened.reason, {"Pulling", "Pulled", "Created", "Started"});
    });
    if (!failed || (progress && progress->time >= failed->time))
        return {};
    return diagnosis::found(cause::missing_config,
                            {observe(*failed), observe(pod, "status.phase")});
}

} // namespace

diagnosis diagnose_containers(const json::value& pod, facts& known) {
    diagnosis all;
    bool begun = false;
    for (const bool init : {true, false}) {
        for (const json::value& status :
             list_at(pod, init ? "status.initContainerStatuses" : "status.containerStatuses")) {
            all.merge(container_rules(pod, status, init, known).diagnose());
            begun |= !value_at(status, "state.waiting").is_object();
        }
    }
    // One container is often unready because another is down.
    if (all.findings.size() > 1 && all.find(cause::readiness_probe_failing)) {
        std::erase_if(all.findings, [](const finding& one) {
            return one.cause == cause::readiness_probe_failing;
        });
        all.open.insert(cause::readiness_probe_failing);
    }
    if (all.says_nothing() && !begun && text_at(pod, "status.phase") == "Pending")
        return diagnose_mounts(pod, known);
    return all;
}

} // namespace belay::kubernetes
