#include "gate/approval.hpp"

#include "support/fs/paths.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace belay::gate {
namespace {

bool is_workspace_edit(const valid_call& call, risk rated, const std::filesystem::path& workspace) {
    return call.tool->listed.risk == risk::write && rated == risk::write &&
           !call.input.paths.empty() &&
           std::ranges::all_of(call.input.paths, [&](const auto& path) {
               return support::is_within(path.resolved, workspace);
           });
}

} // namespace

approval_scopes scopes_of(const valid_call& call, const ruling& ruled,
                          std::span<const hook_result> hook_results,
                          const std::filesystem::path& workspace) {
    const bool needs_own_approval = std::ranges::any_of(hook_results, [](const hook_result& given) {
        return given.decision == decision::ask || given.needs_network;
    });
    if (needs_own_approval || ruled.risk == risk::destructive)
        return {};

    approval_scopes scopes{"tool " + call.tool->name};
    for (const hook_result& given : hook_results)
        for (const std::string& name : given.approval_scopes)
            if (!given.outdated && std::ranges::count(scopes.names, name) == 0)
                scopes.names.push_back(name);
    if (scopes.names.empty() && is_workspace_edit(call, ruled.risk, workspace))
        return {"plugin " + call.tool->owner->name(), {"edits in the workspace"}};
    return scopes;
}

ruling with_answer(ruling asked, const approval& answer, const approval_scopes& scopes) {
    if (answer.given == approval::answer::none) {
        asked.decision = decision::deny;
        asked.reason = "it needs approval and nobody answered: " + asked.reason;
        return asked;
    }
    asked.by = "user";
    asked.answered_by = answer.user;
    if (answer.given == approval::answer::no) {
        asked.decision = decision::deny;
        asked.reason = "not approved when asked";
        if (!answer.message.empty())
            asked.reason += ". The user says: " + answer.message;
    } else if (answer.given == approval::answer::yes || scopes.names.empty()) {
        asked.decision = decision::allow;
        asked.reason = "approved when asked";
    } else {
        asked.decision = decision::allow;
        asked.reason = fmt::format("approved for this session: {}", fmt::join(scopes.names, ", "));
    }
    return asked;
}

void session_grants::add(const approval_scopes& scopes) {
    for (const std::string& name : scopes.names)
        granted_.emplace(scopes.tool_or_plugin, name);
}

bool session_grants::cover(const approval_scopes& scopes) const {
    return !scopes.names.empty() && std::ranges::all_of(scopes.names, [&](const std::string& name) {
        return granted_.contains({scopes.tool_or_plugin, name});
    });
}

} // namespace belay::gate
