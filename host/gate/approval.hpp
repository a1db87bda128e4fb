// Questions to a person, and what they have allowed for the rest of the session.
#pragma once

#include "gate/tool_hooks.hpp"

namespace belay::gate {

struct approval_request {
    std::string tool;
    json::object input;
    std::string preview; ///< The tool's own account of what it would do; empty if it has none.
    gate::ruling ruling;
    std::string call_id;

    /// The kinds of call that may be allowed for the session with this one. Often there are none.
    std::vector<std::string> scopes;
};

struct approval {
    enum class answer { none, no, yes, yes_for_session };

    answer given = answer::none;
    std::string message{}; ///< With `no`: what the person wants the model to know.
    std::string user{};    ///< Who answered, if the front end knows.
};

/// Puts a question to a person. A stop leaves it unanswered.
using approver = std::function<task<approval>(const approval_request&, std::stop_token)>;

/// Kinds of call that together cover one call.
struct approval_scopes {
    std::string tool_or_plugin; ///< A grant holds only for this.
    std::vector<std::string> names;
};

/// The scopes that the hooks name, or else the plugin's edits in the workspace. There are none if
/// the call is destructive, needs the network, or a hook answered `ask`.
approval_scopes scopes_of(const valid_call& call, const ruling& ruled,
                          std::span<const hook_result> hook_results,
                          const std::filesystem::path& workspace);

/// The ruling that an `ask` becomes.
ruling with_answer(ruling asked, const approval& answer, const approval_scopes& scopes);

/// The scopes approved for the session. They are not stored, so a resumed session asks again.
class session_grants {
public:
    void add(const approval_scopes& scopes);

    /// False if there are no scopes.
    bool cover(const approval_scopes& scopes) const;

private:
    std::set<std::pair<std::string, std::string>> granted_;
};

} // namespace belay::gate
