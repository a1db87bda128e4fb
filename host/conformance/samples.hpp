// The calls that the checks make: the author's cases, then synthetic events for each hook.
#pragma once

#include "conformance/cases.hpp"
#include "plugin/listing.hpp"
#include "schema/validator.hpp"

#include <filesystem>
#include <optional>

namespace belay::conformance {

struct sample {
    std::string label; ///< Unique.
    plugin::entry_point entry;
    json::object payload;
    const author_case* written = nullptr; ///< Null for a synthetic event, which is a dry run.
    bool only_reads = true;               ///< A repeat should get the same answer.
    std::optional<schema::validator> input_schema; ///< Of the tool that the call is about.
};

/// Its functions throw `check_aborted` for a case that does not fit the plugin.
struct sample_maker {
    std::string plugin_name;
    const plugin::listing& offered;
    std::filesystem::path workspace;

    /// The cases in order, each after its preview, and then the synthetic events.
    std::vector<sample> all(const std::vector<author_case>& cases) const;

    /// Events for each hook, with `text` in every field that a user, a model or a tool controls.
    std::vector<sample> synthetic(std::string_view text, std::string_view text_name) const;
};

/// A field that no version of the ABI has.
inline constexpr std::string_view unknown_key = "belay_conformance_unknown";

/// The object with that field first. Its value has every kind of JSON, at its limits.
json::object with_unknown_field(const json::object& object);

} // namespace belay::conformance
