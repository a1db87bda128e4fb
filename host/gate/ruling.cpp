#include "gate/ruling.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace belay::gate {
namespace {

/// The first hook to give the highest rating of those that count.
const opinion* find_rater(risk own_risk, std::span<const opinion> opinions) {
    const opinion* rater = nullptr;
    for (const opinion& given : opinions) {
        const bool may_lower = own_risk == risk::unknown && !given.outdated;
        const bool counts = given.risk && (*given.risk >= own_risk || may_lower);
        if (counts && (!rater || *given.risk > *rater->risk))
            rater = &given;
    }
    return rater;
}

ruling by_hook(const opinion& given, risk rated) {
    return {*given.decision, rated, given.plugin,
            given.reason.empty() ? "it gave no reason" : given.reason};
}

ruling by_risk(risk rated, const opinion* rater, const manifest::permissions& permissions) {
    const decision action = permissions.by_risk.at(rated);
    const std::string setting =
        fmt::format("permissions.{} is {}", name_of(rated), name_of(action));
    if (!rater)
        return {action, rated, "permissions", setting};
    const std::string why =
        rater->reason.empty() ? fmt::format("rated {}", name_of(rated)) : rater->reason;
    return {action, rated, rater->plugin, fmt::format("{} ({})", why, setting)};
}

/// What the permissions say, before any hook objects.
ruling permitted(std::string_view tool, risk own_risk, std::span<const opinion> opinions,
                 const manifest::permissions& permissions) {
    const opinion* rater = find_rater(own_risk, opinions);
    const risk rated = rater ? *rater->risk : own_risk;
    ruling general = by_risk(rated, rater, permissions);

    if (const auto entry = permissions.by_tool.find(tool); entry != permissions.by_tool.end()) {
        const decision action = entry->second;
        if (rater && rated == risk::destructive && action < general.decision)
            return general;
        return {action, rated, "permissions",
                fmt::format("permissions.tools.{} is {}", tool, name_of(action))};
    }

    if (general.decision == decision::ask && (rated == risk::write || rated == risk::unknown)) {
        const auto allowing = std::ranges::find_if(opinions, [](const opinion& given) {
            return given.decision == decision::allow && !given.outdated;
        });
        if (allowing != opinions.end())
            return by_hook(*allowing, rated);
    }
    return general;
}

} // namespace

ruling rule(std::string_view tool, risk own_risk, std::span<const opinion> opinions,
            const manifest::permissions& permissions) {
    const ruling general = permitted(tool, own_risk, opinions, permissions);
    const auto strictest = std::ranges::max_element(opinions, {}, &opinion::decision);
    // On a tie the hook is named, as its reason says more.
    const bool hook_settles = strictest != opinions.end() &&
                              strictest->decision > decision::allow &&
                              strictest->decision >= general.decision;
    return hook_settles ? by_hook(*strictest, general.risk) : general;
}

} // namespace belay::gate
