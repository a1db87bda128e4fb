// Belay's hooks, answered by scripts that were written for Claude Code's.
#pragma once

#include "runner.hpp"

namespace belay::command_hooks {

class bridge {
public:
    bridge(const instance& plugin, settings loaded);

    /// How long the hook that runs these events' scripts may need; none if they have no script.
    std::optional<std::chrono::seconds>
    timeout_for(std::initializer_list<std::string_view> events) const;

    prompt_answer on_prompt(user_prompt_submit& event);
    verdict before_tool(pre_tool_use& event);
    result_answer after_tool(post_tool_use& event);
    stop_answer on_stop(stop& event);

    /// Handles the `session_start` and `session_end` events.
    void observe(on_event& event);

private:
    /// The scripts' last verdict, reused if the gate asks again about the same call and input.
    struct cached_verdict {
        std::string call_id;
        json::object input; ///< After any rewrite, in Claude Code's form.
        verdict answer;
    };

    struct open_session {
        std::once_flag started;
        reply start_reply;
        std::optional<cached_verdict> last_verdict;
    };

    std::shared_ptr<open_session> session_of(const call& event);
    reply start_session(call& event, bool is_resumed, clock::time_point deadline);
    verdict run_pre_tool_scripts(const pre_tool_use& event, clock::time_point deadline);
    bool blocks(reply& given) const;
    clock::time_point deadline() const;

    runner scripts_;
    bool ignores_failures_;
    std::optional<std::chrono::milliseconds> host_timeout_;
    std::mutex mutex_;
    std::map<std::string, std::shared_ptr<open_session>, std::less<>> sessions_;
};

} // namespace belay::command_hooks
