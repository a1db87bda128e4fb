// One container of a pod, as the rules read it: its spec, its status and its events.
#pragma once

#include "engine/object_cache.hpp"

namespace belay::kubernetes {

/// A `run` is the path of a finished run in the status: one of these two.
inline const std::string current_run = "state.terminated";
inline const std::string previous_run = "lastState.terminated";

class container {
public:
    container(const json::value& pod, const json::value& status, bool init, object_cache& cache);

    bool has(const char* probe) const { return value_at(spec, probe).is_object(); }
    bool has_run() const { return value_at(status, previous_run).is_object(); }
    bool is_ready() const { return true_at(status, "ready"); }
    std::int64_t restarts() const { return number_at(status, "restartCount"); }

    std::int64_t exit_code(const std::string& run) const {
        return number_at(status, run + ".exitCode");
    }

    /// By SIGKILL or SIGTERM.
    bool was_signalled(const std::string& run) const;

    /// Whether the run lasted long enough for a liveness or startup probe to end it.
    bool outlived_probe(const std::string& run) const;

    std::optional<std::chrono::seconds> run_time(const std::string& run) const;

    /// Nothing if its start is missing, or is later than the cluster's clock.
    std::optional<std::chrono::seconds> uptime() const;

    /// The pod's, read on first use.
    const reading<std::vector<event>>& events();

    bool has_all_events() { return !cache.missing_events(pod); }

    /// Whether the event is about this container, or about the pod as a whole.
    bool is_own(const event& happened) const;

    /// Its latest event with this reason and one of these words, or null.
    const event* own_event(std::string_view reason, std::initializer_list<std::string_view> words);

    /// "Error, exit code 1, at TIME after 29s; 4 restarts".
    observation observe_run(const std::string& run) const;
    observation status_field(const std::string& path) const;
    observation spec_field(const std::string& path) const;

    /// Its own, or else the pod's.
    observation memory_limit() const;

    /// An inconclusive diagnosis, which names the events as a gap if some were not read.
    diagnosis inconclusive(evidence seen, cause_set ruled_out) const;

    /// A finding on the pod's workload.
    finding found(cause which, std::string_view subcause, evidence seen) const;

    const json::value& pod;
    const json::value& status;
    const std::string name;
    const bool init;
    object_cache& cache;
    const json::value& spec;

private:
    std::optional<reading<std::vector<event>>> events_;
};

bool declares_port(const json::value& container_spec, std::int64_t port);

/// The number of a port that is given by number or by name; 0 for a name that is not declared.
std::int64_t port_number(const json::value& port, const json::value& container_spec);

/// How the kubelet's events begin for the probe in this field: "Liveness probe".
std::string_view probe_title(std::string_view field);

/// The least time for which a probe must fail before it counts as failed.
std::chrono::seconds probe_window(const json::value& probe);

/// A finding on the pod's workload, which affects the pod.
finding pod_finding(const json::value& pod, object_cache& cache, cause which,
                    std::string_view subcause, evidence seen);

} // namespace belay::kubernetes
