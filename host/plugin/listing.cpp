#include "plugin/listing.hpp"

#include "journal/events.hpp"

#include <fmt/core.h>

namespace belay::plugin {
namespace {

constexpr double default_tool_seconds = 120;
constexpr double default_hook_seconds = 10;

entry_point read_entry(std::uint32_t kind, const json::object& fields,
                       std::optional<clock::duration> timeout) {
    const bool is_tool = kind == BELAY_CALL_TOOL;
    const clock::duration own_timeout = duration_of(
        field_or(fields, "timeout_s", is_tool ? default_tool_seconds : default_hook_seconds));
    return {kind, field_or<std::string>(fields, is_tool ? "name" : "event"),
            field_or(fields, "non_blocking", false), timeout.value_or(own_timeout)};
}

} // namespace

listing read_listing(const json::object& answer, std::optional<clock::duration> timeout) {
    using words = std::vector<std::string>;
    listing offered{.protect = field_or<words>(answer, "protect"),
                    .hide = field_or<words>(answer, "hide"),
                    .warnings = field_or<words>(answer, "warnings")};
    for (const json::value& item : array_field(answer, "tools")) {
        const json::object& tool = item.as_object();
        offered.tools.push_back(
            {read_entry(BELAY_CALL_TOOL, tool, timeout), field_or<std::string>(tool, "description"),
             object_field(tool, "input_schema"),
             parse_risk(text_field(tool, "risk")).value_or(risk::unknown),
             field_or(tool, "preview", false), field_or(tool, "optional", false),
             field_or(tool, "network_configured", false)});
    }
    for (const json::value& item : array_field(answer, "hooks"))
        offered.hooks.push_back({read_entry(BELAY_CALL_HOOK, item.as_object(), timeout),
                                 field_or<words>(item.as_object(), "types"),
                                 field_or(item.as_object(), "can_answer", false),
                                 field_or(item.as_object(), "can_group", false)});
    for (const listed_hook& hook : offered.hooks)
        for (const std::string& type : hook.types)
            if (journal::parse_event_type(type) == journal::event_type::unknown)
                offered.warnings.push_back(
                    fmt::format("it observes \"{}\", which is not a type of event", type));
    return offered;
}

} // namespace belay::plugin
