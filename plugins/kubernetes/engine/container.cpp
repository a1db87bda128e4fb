#include "engine/container.hpp"

#include "tools/scrub.hpp"

#include <csignal>

namespace belay::kubernetes {

using std::chrono::seconds;

container::container(const json::value& pod, const json::value& status, bool init, facts& known)
    : pod_(pod), status_(status), name_(text_at(status, "name")), init_(init), known_(known),
      spec_(item_with(list_at(pod, init ? "spec.initContainers" : "spec.containers"), "name",
                      name_)) {}

bool container::was_signalled(const std::string& run) const {
    return is_one_of(exit_code(run), {128 + SIGKILL, 128 + SIGTERM});
}

bool container::outlived_probe(const std::string& run) const {
    const auto lasted = run_time(run);
    return std::ranges::any_of(std::array{"livenessProbe", "startupProbe"}, [&](const char* kind) {
        const json::value& probe = value_at(spec_, kind);
        const auto retries = number_at(probe, "failureThreshold", 3) - 1;
        const seconds soonest(number_at(probe, "initialDelaySeconds") +
                              retries * number_at(probe, "periodSeconds", 10));
        return probe.is_object() && lasted.value_or(soonest) >= soonest;
    });
}

std::optional<seconds> container::run_time(const std::string& run) const {
    const auto started = time_at(status_, run + ".startedAt");
    const auto finished = time_at(status_, run + ".finishedAt");
    return started && finished ? std::optional(*finished - *started) : std::nullopt;
}

std::optional<seconds> container::uptime() const {
    const auto started = time_at(status_, "state.running.startedAt");
    const instant now = known_.now();
    return started && *started <= now ? std::optional(now - *started) : std::nullopt;
}

const reading<std::vector<event>>& container::events() {
    if (!events_)
        events_ = known_.events_of(pod_);
    return *events_;
}

const event* container::own_event(std::string_view reason,
                                  std::initializer_list<std::string_view> words) {
    const auto is_own = [&](const event& happened) {
        if (!happened.container.empty())
            return happened.container == name_;
        return !happened.message.starts_with("Container ") ||
               happened.message.starts_with("Container " + name_ + ' ');
    };
    return last_event(events(), [&](const event& happened) {
        return happened.reason == reason && is_own(happened) && mentions(happened.message, words);
    });
}

observation container::unread_events() {
    return {title_of(pod_), "events", events().error().message};
}

observation container::status_field(const std::string& path) const {
    const char* list = init_ ? "initContainerStatuses" : "containerStatuses";
    return {title_of(pod_), fmt::format("status.{}[{}].{}", list, name_, path),
            plain_text(value_at(status_, path))};
}

observation container::spec_field(const std::string& path) const {
    const char* list = init_ ? "initContainers" : "containers";
    // Scrubbing goes by keys, so the value keeps its own; and in `args` it goes by the program.
    json::object field;
    field["command"] = value_at(spec_, "command");
    field[path] = value_at(spec_, path);
    return {title_of(pod_), fmt::format("spec.{}[{}].{}", list, name_, path),
            plain_text(scrubbed(std::move(field)).at(path))};
}

} // namespace belay::kubernetes
