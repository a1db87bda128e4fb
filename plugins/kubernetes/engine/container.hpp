// One container of a pod, as the rules read it: its spec, its status and its events.
#pragma once

#include "engine/diagnosis.hpp"
#include "engine/facts.hpp"

namespace belay::kubernetes {

/// A `run` is the path of a finished run in the status: "state.terminated" or
/// "lastState.terminated".
class container {
public:
    container(const json::value& pod, const json::value& status, bool init, facts& known);

protected:
    bool has(const char* probe) const { return value_at(spec_, probe).is_object(); }
    bool has_run() const { return value_at(status_, "lastState.terminated").is_object(); }

    std::int64_t exit_code(const std::string& run) const {
        return number_at(status_, run + ".exitCode");
    }

    /// By SIGKILL or SIGTERM.
    bool was_signalled(const std::string& run) const;

    /// Whether the run lasted long enough for a liveness or startup probe to end it.
    bool outlived_probe(const std::string& run) const;

    std::optional<std::chrono::seconds> run_time(const std::string& run) const;

    /// Nothing if the clock has not seen its start.
    std::optional<std::chrono::seconds> uptime() const;

    /// The pod's, read on first use.
    const reading<std::vector<event>>& events();

    /// Its latest event with this reason and one of these words, or null.
    const event* own_event(std::string_view reason, std::initializer_list<std::string_view> words);

    observation unread_events();
    observation status_field(const std::string& path) const;
    observation spec_field(const std::string& path) const;

    const json::value& pod_;
    const json::value& status_;
    const std::string name_;
    const bool init_;
    facts& known_;
    const json::value& spec_;

private:
    std::optional<reading<std::vector<event>>> events_;
};

} // namespace belay::kubernetes
