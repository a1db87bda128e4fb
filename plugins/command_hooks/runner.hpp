// Starts the scripts of one event, side by side.
#pragma once

#include "reply.hpp"
#include "settings.hpp"

#include <belay/instance.hpp>

#include <list>
#include <mutex>

namespace belay::command_hooks {

using clock = std::chrono::steady_clock;

/// In the plugin's folder: where CLAUDE_ENV_FILE leads.
inline constexpr std::string_view env_file_name = "env.sh";

/// One event, as scripts get it.
struct occasion {
    std::string event;
    std::string subject;                                   ///< What a `matcher` is held against.
    json::object fields;                                   ///< Beside those that every event has.
    clock::time_point deadline = clock::time_point::max(); ///< For every script, at the latest.
    const script* except = nullptr;
};

/// The scripts' replies as one.
struct outcome : reply {
    const script* rewriter = nullptr; ///< The one whose `input` it is.
};

class runner {
public:
    runner(const instance& plugin, settings loaded);

    /// How long the event's slowest script may take; none if it has no script.
    std::optional<std::chrono::milliseconds> longest_timeout(std::string_view event) const;

    /// Blocks until all but the background scripts have ended. Any thread.
    outcome run(const call& from, const occasion& what);

    /// Gives the background scripts until then to end. Those that have not die with the instance.
    void await_background(clock::time_point deadline);

private:
    struct background_script {
        stream process;
        clock::time_point deadline;
    };

    std::vector<const script*> choose(const occasion& what) const;
    process_options launch_options(const script& chosen, const call& from) const;
    void start_in_background(const script& chosen, const call& from, std::string_view input);

    services instance_host_;
    std::filesystem::path workspace_;
    settings settings_;
    std::mutex mutex_;
    std::list<background_script> background_;
};

} // namespace belay::command_hooks
