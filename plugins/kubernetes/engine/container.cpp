#include "engine/container.hpp"

#include "tools/scrub.hpp"

#include <csignal>

namespace belay::kubernetes {

using std::chrono::seconds;

container::container(const json::value& pod, const json::value& status, bool init,
                     object_cache& cache)
    : pod(pod), status(status), name(text_at(status, "name")), init(init), cache(cache),
      spec(item_with(list_at(pod, init ? "spec.initContainers" : "spec.containers"), "name",
                     name)) {}

bool container::was_signalled(const std::string& run) const {
    return is_one_of(exit_code(run), {128 + SIGKILL, 128 + SIGTERM});
}

bool container::outlived_probe(const std::string& run) const {
    const auto lasted = run_time(run);
    return std::ranges::any_of(std::array{"livenessProbe", "startupProbe"}, [&](const char* kind) {
        const json::value& probe = value_at(spec, kind);
        const seconds soonest = probe_window(probe);
        return probe.is_object() && lasted.value_or(soonest) >= soonest;
    });
}

std::optional<seconds> container::run_time(const std::string& run) const {
    const auto started = time_at(status, run + ".startedAt");
    const auto finished = time_at(status, run + ".finishedAt");
    return started && finished ? std::optional(*finished - *started) : std::nullopt;
}

std::optional<seconds> container::uptime() const {
    const auto started = time_at(status, "state.running.startedAt");
    const instant now = cache.now();
    return started && *started <= now ? std::optional(now - *started) : std::nullopt;
}

const reading<std::vector<event>>& container::events() {
    if (!events_)
        events_ = cache.events_of(pod);
    return *events_;
}

bool container::is_own(const event& happened) const {
    if (!happened.container.empty())
        return happened.container == name;
    return !happened.message.starts_with("Container ") ||
           happened.message.starts_with("Container " + name + ' ');
}

const event* container::own_event(std::string_view reason,
                                  std::initializer_list<std::string_view> words) {
    return last_event(events(), [&](const event& happened) {
        return happened.reason == reason && is_own(happened) && mentions(happened.message, words);
    });
}

observation container::observe_run(const std::string& run) const {
    observation ended = status_field(run + ".reason");
    ended.field.resize(ended.field.rfind('.'));
    ended.value += fmt::format("{}exit code {}", ended.value.empty() ? "" : ", ", exit_code(run));
    if (const auto finished = time_at(status, run + ".finishedAt"))
        ended.value += ", at " + time_text(*finished);
    // A container that never started has the epoch as its start.
    if (const auto lasted = run_time(run);
        lasted && time_at(status, run + ".startedAt") > instant())
        ended.value += fmt::format(" after {}s", lasted->count());
    if (restarts() > 0)
        ended.value += fmt::format("; restartCount {}", restarts());
    return ended;
}

observation container::status_field(const std::string& path) const {
    const char* list = init ? "initContainerStatuses" : "containerStatuses";
    return {title_of(pod), fmt::format("status.{}[{}].{}", list, name, path),
            plain_text(value_at(status, path))};
}

observation container::spec_field(const std::string& path) const {
    const char* list = init ? "initContainers" : "containers";
    // Scrubbing depends on the key, and for `args` on the program, so pass both with the value.
    json::object field;
    field["command"] = value_at(spec, "command");
    field[path] = value_at(spec, path);
    return {title_of(pod), fmt::format("spec.{}[{}].{}", list, name, path),
            plain_text(scrubbed(std::move(field)).at(path))};
}

observation container::memory_limit() const {
    if (value_at(spec, "resources.limits.memory").is_null())
        return observe(pod, "spec.resources.limits.memory");
    return spec_field("resources.limits.memory");
}

diagnosis container::inconclusive(evidence seen, cause_set ruled_out) const {
    diagnosis made = diagnosis::inconclusive(std::move(seen), ruled_out);
    if (auto gap = cache.missing_events(pod))
        made.gaps.push_back(std::move(*gap));
    return made;
}

finding container::found(cause which, std::string_view subcause, evidence seen) const {
    finding made = pod_finding(pod, cache, which, subcause, std::move(seen));
    made.detail = "container " + name;
    return made;
}

bool declares_port(const json::value& container_spec, std::int64_t port) {
    return std::ranges::any_of(list_at(container_spec, "ports"), [&](const json::value& own) {
        return number_at(own, "containerPort") == port;
    });
}

std::int64_t port_number(const json::value& port, const json::value& container_spec) {
    if (!port.is_string())
        return port.is_int64() ? port.get_int64() : 0;
    return number_at(item_with(list_at(container_spec, "ports"), "name", port.get_string()),
                     "containerPort", std::strtoll(port.get_string().c_str(), nullptr, 10));
}

std::string_view probe_title(std::string_view field) {
    if (field == "readinessProbe")
        return "Readiness probe";
    return field == "livenessProbe" ? "Liveness probe" : "Startup probe";
}

seconds probe_window(const json::value& probe) {
    const auto bounded = [&](std::string_view field, std::int64_t fallback) {
        return std::clamp<std::int64_t>(number_at(probe, field, fallback), 0, 1'000'000);
    };
    return seconds(bounded("initialDelaySeconds", 0) +
                   (bounded("failureThreshold", 3) - 1) * bounded("periodSeconds", 10));
}

finding pod_finding(const json::value& pod, object_cache& cache, cause which,
                    std::string_view subcause, evidence seen) {
    finding made = make_finding(cache.top_owner(pod), which, subcause, std::move(seen));
    made.affects.push_back(target_of(pod));
    return made;
}

} // namespace belay::kubernetes
