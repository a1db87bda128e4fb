#include "gate/ruling.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace belay::gate {
namespace {

/// The first hook to give the highest rating of those that count.
const hook_result* find_rater(risk own_risk, std::span<const hook_result> hook_results) {
    const hook_result* rater = nullptr;
    for (const hook_result& given : hook_results) {
        const bool may_lower = own_risk == risk::unknown && !given.outdated;
        const bool counts = given.risk && (*given.risk >= own_risk || may_lower);
        if (counts && (!rater || *given.risk > *rater->risk))
            rater = &given;
    }
    return rater;
}

ruling by_hook(const hook_result& given, risk rated) {
    return {*given.decision, rated, given.plugin,
            given.reason.empty() ? "it gave no reason" : given.reason};
}

ruling by_risk(risk rated, const hook_result* rater, const manifest::permissions& permissions) {
    const decision action = permissions.by_risk.at(rated);
    const std::string setting =
        fmt::format("permissions.{} is {}", name_of(rated), name_of(action));
    if (!rater)
        return {action, rated, "permissions", setting};
    const std::string why =
        rater->reason.empty() ? fmt::format("rated {}", name_of(rated)) : rater->reason;
    return {action, rated, rater->plugin, fmt::format("{} ({})", why, setting)};
}

/// Whether every hook that rates the call `destructive` would let a person approve it.
bool is_approvable(risk own_risk, std::span<const hook_result> hook_results) {
    return own_risk != risk::destructive &&
           std::ranges::all_of(hook_results, [](const hook_result& given) {
               return given.risk != risk::destructive || (given.approvable && !given.outdated);
           });
}

/// A call that needs the network keeps its risk, but its decision is at least as strict as
/// `permissions.unknown`.
void require_network_consent(ruling& general, std::span<const hook_result> hook_results,
                             const manifest::permissions& permissions) {
    const auto asker = std::ranges::find_if(hook_results, &hook_result::needs_network);
    const decision action = permissions.by_risk.at(risk::unknown);
    if (asker == hook_results.end() || action <= general.decision)
        return;
    general = {action, general.risk, asker->plugin,
               fmt::format("{} (permissions.unknown is {}, and also decides on the network)",
                           asker->reason.empty() ? "it needs the network" : asker->reason,
                           name_of(action))};
}

/// What the permissions say, before any hook's decision.
ruling permitted(std::string_view tool, risk own_risk, std::span<const hook_result> hook_results,
                 const manifest::permissions& permissions) {
    const hook_result* rater = find_rater(own_risk, hook_results);
    const risk rated = rater ? *rater->risk : own_risk;
    ruling general = by_risk(rated, rater, permissions);
    const bool rated_destructive = rater && rated == risk::destructive;
    if (rated_destructive && general.decision == decision::deny &&
        permissions.by_risk.at(risk::write) <= decision::ask &&
        permissions.by_risk.at(risk::unknown) <= decision::ask &&
        is_approvable(own_risk, hook_results))
        general = {decision::ask, rated, rater->plugin, rater->reason};

    const auto entry = permissions.by_tool.find(tool);
    if (entry == permissions.by_tool.end())
        require_network_consent(general, hook_results, permissions);
    else if (!rated_destructive || entry->second >= general.decision)
        general = {entry->second, rated, "permissions",
                   fmt::format("permissions.tools.{} is {}", tool, name_of(entry->second))};
    return general;
}

/// A hook's `allow` answers the `ask` of `permissions.write` and `permissions.unknown`.
const hook_result* find_approver(std::string_view tool, const ruling& general,
                                 std::span<const hook_result> hook_results,
                                 const manifest::permissions& permissions) {
    if (general.decision != decision::ask || general.risk == risk::destructive ||
        permissions.by_tool.contains(tool) ||
        (general.risk == risk::read && permissions.by_risk.at(risk::read) == decision::ask))
        return nullptr;
    const auto allowing = std::ranges::find_if(hook_results, [](const hook_result& given) {
        return given.decision == decision::allow && !given.outdated;
    });
    return allowing == hook_results.end() ? nullptr : &*allowing;
}

} // namespace

ruling rule(std::string_view tool, risk own_risk, std::span<const hook_result> hook_results,
            const manifest::permissions& permissions) {
    ruling ruled = permitted(tool, own_risk, hook_results, permissions);
    const hook_result* approver = find_approver(tool, ruled, hook_results, permissions);
    if (approver)
        ruled = by_hook(*approver, ruled.risk);

    // On a tie the hook is named, as its reason says more.
    const auto strictest = std::ranges::max_element(hook_results, {}, &hook_result::decision);
    if (strictest != hook_results.end() && strictest->decision > decision::allow &&
        strictest->decision >= ruled.decision)
        ruled = by_hook(*strictest, ruled.risk);

    const auto entry = permissions.by_tool.find(tool);
    const decision for_unknown =
        entry == permissions.by_tool.end() ? permissions.by_risk.at(risk::unknown) : entry->second;
    const bool is_approved = approver || ruled.decision == decision::ask;
    ruled.network = for_unknown == decision::allow || (for_unknown == decision::ask && is_approved);
    return ruled;
}

} // namespace belay::gate
