#include "gate/registry.hpp"

#include "support/text/names.hpp"

#include <algorithm>

namespace belay::gate {

result<void> registry::add_tool(std::string name, plugin::instance& owner,
                                plugin::listed_tool listed) {
    if (!support::is_plain_name(name, max_tool_name_bytes))
        return fail("the tool name \"{}\" must be 1 to 64 letters, digits, _ or -", name);
    if (const tool* taken = find_tool(name))
        return fail("both {} and {} offer a tool named {}; give one a `tool_prefix`, or leave the "
                    "tool out of its `tools`",
                    taken->owner->name(), owner.name(), name);
    auto input = schema::validator::compile(listed.input_schema);
    if (!input)
        return fail("the input schema of {} cannot be enforced: {}; fix it, or leave the tool out "
                    "of `tools`",
                    name, input.error().message);
    index_by_name_.emplace(name, tools_.size());
    tools_.push_back({std::move(name), &owner, std::move(listed), std::move(*input)});
    return {};
}

void registry::add_external_tool(plugin::instance& owner, plugin::listed_tool listed) {
    auto input = schema::validator::compile(listed.input_schema);
    index_by_name_.emplace(listed.entry.name, tools_.size());
    tools_.push_back({listed.entry.name, &owner, listed, std::move(*input)});
}

void registry::add_hook(hook added) {
    const auto* event = std::ranges::find(hook_event_names, added.listed.entry.name);
    hooks_.at(event - hook_event_names.begin()).push_back(std::move(added));
}

std::vector<std::string> registry::tool_names() const {
    std::vector<std::string> names(tools_.size());
    std::ranges::transform(tools_, names.begin(), &tool::name);
    return names;
}

const tool* registry::find_tool(std::string_view name) const {
    const auto found = index_by_name_.find(name);
    return found == index_by_name_.end() ? nullptr : &tools_[found->second];
}

} // namespace belay::gate
