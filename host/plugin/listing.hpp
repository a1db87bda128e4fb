// The tools and hooks that an instance offers.
#pragma once

#include "async/task.hpp"

#include <belay/abi/call.h>
#include <belay/json.hpp>
#include <belay/risk.hpp>

#include <vector>

namespace belay::plugin {

/// A tool, a hook, a preview or the creation: anything of an instance that the host calls.
struct entry_point {
    std::uint32_t kind = BELAY_CALL_TOOL;
    std::string name; ///< A tool's own name, or a hook's event.
    bool non_blocking = false;
    clock::duration timeout{};
};

struct listed_tool {
    plugin::entry_point entry;
    std::string description;
    json::object input_schema;
    belay::risk risk = risk::unknown;
    bool has_preview = false;
    bool optional = false;           ///< It is left out if its schema cannot be enforced.
    bool network_configured = false; ///< Its plugin's config allows or forbids the network.
};

struct listed_hook {
    plugin::entry_point entry;
    std::vector<std::string> types; ///< The events that an observer wants; all if empty.
    bool can_answer = false; ///< A Stop hook that supplies the answer when there is no model.
    bool can_group = false;  ///< A UserPromptSubmit hook that says which alerts have one cause.
};

struct listing {
    std::vector<listed_tool> tools;
    std::vector<listed_hook> hooks;
    std::vector<std::string> protect;
    std::vector<std::string> hide;
    std::vector<std::string> warnings;
};

/// Takes a creation's checked answer. The manifest's `timeout` replaces every entry's own.
listing read_listing(const json::object& answer, std::optional<clock::duration> timeout);

} // namespace belay::plugin
