// Calls to plugins on behalf of one session, with the state and the folder that each has in it.
#pragma once

#include "async/waiting.hpp"
#include "gate/registry.hpp"
#include "journal/event_stream.hpp"

namespace belay::gate {

/// Why a run must end.
struct refusal {
    std::string tool; ///< Empty if no call was the cause.
    std::string by;
    std::string reason;
};

/// Text that a hook has for the model.
struct added_context {
    std::string by;
    std::string text;
};

struct hook_answer {
    json::object fields; ///< Empty if it failed.
    bool failed = false;

    /// Why it failed, unless the manifest has "on_failure": "ignore".
    std::optional<std::string> blocking_failure;
};

/// What this session has seen a tool or hook do with its plugin's state.
enum class state_use {
    unknown, ///< No call of it has ended yet.
    none,    ///< It has set flags at most, so its calls can overlap.
    updates
};

class plugin_session {
public:
    /// Each plugin's private folder is made in `folder`.
    plugin_session(journal::event_stream& events, std::filesystem::path workspace,
                   std::filesystem::path folder, bool dry_run);
    plugin_session(const plugin_session&) = delete;

    /// Removes the private folders that are empty.
    ~plugin_session();

    journal::event_stream& events() { return events_; }
    bool dry_run() const { return dry_run_; }

    /// The name of the token that began this run. Empty if it has none.
    const std::string& prompted_by() const { return prompted_by_; }

    /// Reads `state` and `session_start` events, live or stored.
    void apply(const json::object& event);

    /// The `session` text for a call to this plugin. Valid until the next `state` event.
    std::string_view describe_to(const plugin::instance& owner);

    state_use use_of_state(const plugin::instance& owner, const plugin::entry_point& called) const;

    /// Records the answer's change of state. A plugin's calls that update its state run one at a
    /// time. If two overlap before that is known and their changes conflict, the second fails.
    task<plugin::call_result> call(plugin::instance& owner, const plugin::entry_point& called,
                                   std::string_view payload, std::stop_token stop,
                                   plugin::progress_reader on_progress = {});

    /// Also shows the answer's note. A hook that fails goes through `hook_failed`.
    task<hook_answer> ask(const hook& asked, std::string_view payload, std::stop_token stop);

    /// Records that a hook failed.
    hook_answer hook_failed(const hook& failed, std::string_view why);

    void add_context(const added_context& context);

private:
    struct plugin_part {
        json::object state;
        std::string description; // Empty when it is out of date.
        bool has_folder = false;

        std::map<std::pair<std::uint32_t, std::string>, state_use> uses; // By kind and name.
        std::size_t calls_running = 0;
        std::vector<json::object> recent_patches; // Those that a running call may not have seen.
        bool is_locked = false;
        async::flag unlocked;
    };

    task<plugin::call_result> call_and_commit(plugin::instance& owner,
                                              const plugin::entry_point& called,
                                              std::string_view payload, std::stop_token stop,
                                              plugin::progress_reader on_progress);
    void record_reminder(const plugin::instance& owner, std::string_view text);

    journal::event_stream& events_;
    std::filesystem::path workspace_;
    std::filesystem::path folder_;
    bool dry_run_;
    std::string journal_; // Its path; empty if nothing is stored.
    std::string prompted_by_;
    std::map<std::string, plugin_part> parts_;
};

/// The refusal in a hook's answer, if it is one.
std::optional<refusal> refusal_in(const json::object& answer, const hook& asked,
                                  std::string_view tool = {});

/// Appends the context in a hook's answer, if it has any.
void collect_context(std::vector<added_context>& contexts, const json::object& answer,
                     const hook& asked);

} // namespace belay::gate
