// Commands that go on after their call, until they are stopped or their session ends. Any thread.
#pragma once

#include "running_command.hpp"

#include <memory>
#include <mutex>
#include <stop_token>

namespace belay::shell {

class background_jobs {
public:
    /// `host` must be the instance's.
    background_jobs(const services& host, settings config);
    ~background_jobs();

    /// Waits a moment, so that the result has the first output or an early failure.
    tool_result start(std::string_view session, admitted_command command,
                      const std::stop_token& cancel);

    /// The output since the last result, and whether the job still runs.
    tool_result check(std::string_view session, std::int64_t number, bool stop);

    void end_session(std::string_view session);

private:
    class job;

    struct session_jobs {
        std::int64_t last_number = 0;
        std::map<std::int64_t, std::shared_ptr<job>> by_number;
    };

    const services host_;
    const settings config_;
    std::mutex mutex_;
    std::map<std::string, session_jobs, std::less<>> sessions_;
};

} // namespace belay::shell
