// What a stored session left unfinished.
#pragma once

#include "journal/verify.hpp"
#include "runtime/deployment.hpp"

namespace belay::runtime {

class recovery_state {
public:
    struct open_call {
        std::string id;
        std::string tool;
        gate::call_end end; ///< What the model is to be told.
        bool awaits_approval = false;
    };

    /// `stored` must outlive this.
    explicit recovery_state(const journal::contents& stored);

    /// The calls with no result, in the model's order.
    const std::vector<open_call>& calls() const { return calls_; }

    /// Context from hooks that the model has not received yet.
    const std::vector<gate::added_context>& contexts() const { return contexts_; }

    bool has_prompt() const { return has_prompt_; }

    /// A note for the manifest and one for the workspace, each only if it changed since the last
    /// run.
    std::vector<std::string> changes_in(const deployment& deployed) const;

private:
    void read(const json::object& event);
    void read_context_event(event_type type, const json::object& event);

    std::vector<open_call> calls_;
    std::vector<gate::added_context> contexts_;
    const json::object* last_start_ = nullptr;
    bool has_prompt_ = false;
};

} // namespace belay::runtime
