#include "gate/registry.hpp"

#include <algorithm>

namespace belay::gate {
namespace {

bool suits_every_provider(std::string_view name) {
    const auto is_plain = [](unsigned char letter) {
        return std::isalnum(letter) || letter == '_' || letter == '-';
    };
    return !name.empty() && name.size() <= 64 && std::ranges::all_of(name, is_plain);
}

} // namespace

result<void> registry::add_tool(std::string name, plugin::instance& owner,
                                plugin::listed_tool listed) {
    if (!suits_every_provider(name))
        return fail("the tool name \"{}\" must be 1 to 64 letters, digits, _ or -", name);
    if (const tool* taken = find_tool(name))
        return fail("both {} and {} offer a tool named {}; give one a `tool_prefix`, or leave the "
                    "tool out of its `tools`",
                    taken->owner->name(), owner.name(), name);
    auto input = schema::validator::compile(listed.input_schema);
    if (!input)
        return fail("the input schema of {} cannot be enforced: {}; mend it, or leave the tool out "
                    "of `tools`",
                    name, input.error().message);
    index_by_name_.emplace(name, tools_.size());
    tools_.push_back({std::move(name), &owner, std::move(listed), std::move(*input)});
    return {};
}

void registry::add_foreign_tool(std::string agent, plugin::listed_tool listed) {
    auto input = schema::validator::compile(listed.input_schema);
    index_by_name_.emplace(listed.entry.name, tools_.size());
    tools_.push_back({listed.entry.name, nullptr, listed, std::move(*input), std::move(agent)});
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
