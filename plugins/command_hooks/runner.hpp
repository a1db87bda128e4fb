// Runs the scripts of one event in parallel.
#pragma once

#include "reply.hpp"
#include "settings.hpp"

#include <belay/instance.hpp>

#include <list>
#include <mutex>

namespace belay::command_hooks {

using clock = std::chrono::steady_clock;

/// The file in the plugin's folder that CLAUDE_ENV_FILE points to.
inline constexpr std::string_view env_file_name = "env.sh";

/// One event, as scripts get it.
struct script_event {
    std::string event;
    std::string subject;                                   ///< What a `matcher` is tested on.
    json::object fields;                                   ///< Added to the common fields.
    clock::time_point deadline = clock::time_point::max(); ///< No script runs past it.
    const script* except = nullptr;                        ///< A script to skip.
};

/// The merged replies of an event's scripts.
struct merged_reply : reply {
    const script* rewriter = nullptr; ///< The script that rewrote `input`.
};

class runner {
public:
    runner(const instance& plugin, settings loaded);

    /// How long the event's slowest script may take; none if it has no script.
    std::optional<std::chrono::milliseconds> longest_timeout(std::string_view event) const;

    /// Blocks until all but the background scripts have ended. Any thread.
    merged_reply run(const call& from, const script_event& what);

    /// Waits for the background scripts until the deadline. Any that remain end with the instance.
    void await_background(clock::time_point deadline);

private:
    struct background_script {
        stream process;
        clock::time_point deadline;
    };

    std::vector<const script*> choose(const script_event& what) const;
    process_options launch_options(const script& chosen, const call& from) const;
    void start_in_background(const script& chosen, const call& from, std::string_view input);

    services instance_host_;
    std::filesystem::path workspace_;
    settings settings_;
    std::mutex mutex_;
    std::list<background_script> background_;
};

} // namespace belay::command_hooks
