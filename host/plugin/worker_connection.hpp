// The host's end of one worker process, from its start to its death. It trusts nothing that the
// worker sends.
#pragma once

#include "async/waiting.hpp"
#include "plugin/frame.hpp"
#include "plugin/instance.hpp"
#include "process/child.hpp"

#include <map>

namespace belay::plugin {

class worker_connection {
public:
    using reply = result<std::string, call_failure>;

    explicit worker_connection(log_sink log) : log_(std::move(log)) {}

    /// Runs the process, and returns when it and its children are gone.
    task<void> run(const process_options& command, const sandbox::boundaries& limits);

    bool is_alive() const { return !exit_reason_; }

    /// Sends a frame, and waits for its reply. None after the stop or the deadline; if the worker
    /// then does not end the call, it is killed.
    task<std::optional<reply>> ask(frame sent, const progress_reader& on_progress,
                                   std::stop_token stop, clock::time_point deadline);

    /// Lets the worker destroy its plugin and exit.
    void end_input();

    /// Fails the calls in flight with `why`.
    void kill(const std::string& why);

private:
    struct waiting_call {
        const progress_reader& on_progress;
        async::flag done;
        std::optional<reply> given;
    };

    void send(const frame& sent);
    task<std::string> next_input(std::stop_token stop);
    void receive(std::string_view bytes);
    void dispatch(const frame& received);
    void record_stderr(std::string_view text);

    log_sink log_;
    std::stop_source killed_;
    std::optional<std::string> exit_reason_;

    std::string unsent_;
    async::flag has_input_;
    bool input_ended_ = false;
    frame_reader frames_;

    std::map<std::uint64_t, waiting_call*> waiting_;
    std::uint64_t last_id_ = 0;

    std::string recent_stderr_;
    std::size_t stderr_bytes_ = 0;
};

} // namespace belay::plugin
