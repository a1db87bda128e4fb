#include "cluster/events.hpp"

namespace belay::kubernetes {
namespace {

/// From "spec.containers{app}".
std::string container_in(std::string_view field_path) {
    const std::size_t brace = field_path.find('{');
    if (brace == field_path.npos || !field_path.ends_with('}'))
        return {};
    return std::string(field_path.substr(brace + 1, field_path.size() - brace - 2));
}

instant last_seen(const json::value& object) {
    std::optional<instant> latest;
    for (const char* field : {"lastTimestamp", "deprecatedLastTimestamp", "series.lastObservedTime",
                              "eventTime", "firstTimestamp"})
        latest = std::max(latest, time_at(object, field));
    return latest.value_or(time_at(object, "metadata.creationTimestamp").value_or(instant()));
}

} // namespace

event parse_event(const json::value& object) {
    const bool core = value_at(object, "regarding").is_null();
    const json::value& subject = value_at(object, core ? "involvedObject" : "regarding");
    return {.kind = std::string(text_at(subject, "kind")),
            .name = std::string(text_at(subject, "name")),
            .uid = std::string(text_at(subject, "uid")),
            .container = container_in(text_at(subject, "fieldPath")),
            .warning = text_at(object, "type") == "Warning",
            .reason = std::string(text_at(object, "reason")),
            .message = std::string(text_at(object, core ? "message" : "note")),
            .time = last_seen(object),
            .count =
                std::max<std::int64_t>({1, number_at(object, core ? "count" : "deprecatedCount"),
                                        number_at(object, "series.count")}),
            .first_seen = time_at(object, core ? "firstTimestamp" : "deprecatedFirstTimestamp")};
}

bool is_about(const event& happened, const json::value& object) {
    if (happened.name != name_of(object) || happened.kind != text_at(object, "kind"))
        return false;
    const std::string_view uid = text_at(object, "metadata.uid");
    // The kubelet gives its node's name as the uid.
    if (happened.uid.empty() || uid.empty() || happened.uid == happened.name)
        return happened.time >= time_at(object, "metadata.creationTimestamp");
    // A static pod's events bear the uid that the kubelet gave it, not its mirror's.
    return happened.uid == uid || happened.uid == text_field(map_at(object, "metadata.annotations"),
                                                             "kubernetes.io/config.mirror");
}

} // namespace belay::kubernetes
