#include "tools/describe.hpp"

#include "cluster/selector.hpp"
#include "support/text/text.hpp"
#include "tools/scrub.hpp"

#include <fmt/format.h>

namespace belay::kubernetes {
namespace {

constexpr std::size_t max_field_bytes = 400;

std::string one_line(std::string_view text) {
    return support::printable_line(support::shorten(support::trim(text), max_field_bytes));
}

/// " name=value" for each of these paths that has a value.
std::string fields_of(const json::value& object, std::initializer_list<std::string_view> paths) {
    std::string text;
    for (const std::string_view path : paths)
        if (const std::string value = plain_text(value_at(object, path));
            !is_one_of(value, {"", "{}", "[]"}))
            text += fmt::format(" {}={}", path.substr(path.rfind('.') + 1), one_line(value));
    return text;
}

std::string line(std::string_view label, const std::string& fields) {
    return fields.empty() ? "" : fmt::format("{}:{}\n", label, fields);
}

std::string state_text(const json::object& state) {
    if (state.empty())
        return {};
    return fmt::format(" {}{}", std::string_view(state.begin()->key()),
                       fields_of(state.begin()->value(),
                                 {"reason", "exitCode", "startedAt", "finishedAt", "message"}));
}

std::string environment_text(const json::value& spec) {
    std::string text;
    for (const json::value& variable : list_at(spec, "env")) {
        const json::object& from = map_at(variable, "valueFrom");
        text += fmt::format(" {}", text_at(variable, "name"));
        if (from.empty())
            text += '=' + one_line(support::shorten(text_at(variable, "value"), 80));
        else
            text += fmt::format("({}{})", std::string_view(from.begin()->key()),
                                fields_of(from.begin()->value(), {"name", "key", "fieldPath"}));
    }
    return support::shorten(text, 3 * max_field_bytes) + fields_of(spec, {"envFrom"});
}

std::string describe_container(std::string_view role, const json::value& spec,
                               const json::value& status) {
    std::string text = fmt::format("{} {}:{}{}\n", role, text_at(spec, "name"),
                                   fields_of(spec, {"image", "restartPolicy"}),
                                   fields_of(status, {"ready", "restartCount"}));
    text += line("  state", state_text(map_at(status, "state")));
    text += line("  last state", state_text(map_at(status, "lastState")));
    text += line("  spec", fields_of(spec, {"command", "args", "resources.requests",
                                            "resources.limits", "ports"}));
    text += line("  probes", fields_of(spec, {"startupProbe", "livenessProbe", "readinessProbe"}));
    return text + line("  env", environment_text(spec));
}

/// The status of the first container that is waiting for a reason of its own or has failed.
const json::value* failing_container(const json::value& pod) {
    for (const char* list : {"status.initContainerStatuses", "status.containerStatuses"})
        for (const json::value& status : list_at(pod, list))
            if (!is_one_of(text_at(status, "state.waiting.reason"), {"", "PodInitializing"}) ||
                number_at(status, "state.terminated.exitCode") != 0)
                return &status;
    return nullptr;
}

} // namespace

std::string describe_pod(const json::value& pod) {
    const json::value shown = scrubbed(pod);
    std::string text =
        fmt::format("Pod {}/{}:{}\n", text_at(shown, "metadata.namespace"), name_of(shown),
                    fields_of(shown, {"status.phase", "status.reason", "status.message",
                                      "spec.nodeName", "metadata.creationTimestamp",
                                      "metadata.deletionTimestamp", "metadata.finalizers"}));
    text += line("owner", fields_of(controller_of(shown), {"kind", "name"}));
    if (const json::object& labels = map_at(shown, "metadata.labels"); !labels.empty())
        text += line("labels", ' ' + one_line(labels_text(labels)));
    text += line("pod resources",
                 fields_of(shown, {"spec.resources.requests", "spec.resources.limits"}));
    text += line("placement",
                 fields_of(shown, {"spec.nodeSelector", "spec.affinity",
                                   "spec.topologySpreadConstraints", "spec.schedulingGates"}));
    for (const json::value& condition : list_at(shown, "status.conditions"))
        if (text_at(condition, "status") != "True" ||
            text_at(condition, "type") == "DisruptionTarget")
            text +=
                line("condition", fields_of(condition, {"type", "status", "reason", "message"}));
    for (const json::value& spec : list_at(shown, "spec.initContainers"))
        text += describe_container("init container", spec,
                                   item_with(list_at(shown, "status.initContainerStatuses"), "name",
                                             text_at(spec, "name")));
    for (const json::value& spec : list_at(shown, "spec.containers"))
        text += describe_container(
            "container", spec,
            item_with(list_at(shown, "status.containerStatuses"), "name", text_at(spec, "name")));
    for (const json::value& volume : list_at(shown, "spec.volumes"))
        if (!text_at(volume, "name").starts_with("kube-api-access-"))
            text += line("volume", ' ' + one_line(plain_text(volume)));
    return text;
}

std::string describe_event(const event& happened) {
    return fmt::format("{} {} {} {}/{}{}{}: {}", time_text(happened.time),
                       happened.warning ? "Warning" : "Normal", happened.reason, happened.kind,
                       happened.name,
                       happened.container.empty() ? "" : '[' + happened.container + ']',
                       happened.count > 1 ? fmt::format(" x{}", happened.count) : "",
                       one_line(scrub_text(happened.message)));
}

std::string container_of_interest(const json::value& pod) {
    if (const json::value* status = failing_container(pod))
        return std::string(text_at(*status, "name"));
    // An init container that still runs holds up the rest, and so does a sidecar that is not ready.
    for (const json::value& status : list_at(pod, "status.initContainerStatuses"))
        if (value_at(status, "state.running").is_object() && !true_at(status, "ready"))
            return std::string(text_at(status, "name"));
    const std::string_view chosen =
        text_field(map_at(pod, "metadata.annotations"), "kubectl.kubernetes.io/default-container");
    const json::array& containers = list_at(pod, "spec.containers");
    return std::string(chosen.empty() && !containers.empty() ? text_at(containers.front(), "name")
                                                             : chosen);
}

} // namespace belay::kubernetes
