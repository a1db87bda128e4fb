#include "background_jobs.hpp"

#include <fmt/core.h>

#include <condition_variable>
#include <thread>

namespace belay::shell {
namespace {

constexpr std::size_t max_jobs_in_session = 8;
constexpr std::chrono::seconds start_wait{2};
constexpr std::chrono::milliseconds read_interval{50};

} // namespace

/// Its thread keeps reading, since a process blocks when its output is not read.
class background_jobs::job {
public:
    job(const services& host, admitted_command command, const settings& config)
        : command_(host, std::move(command), config),
          reader_([this](const std::stop_token& stop) { read_until(stop); }) {}

    void wait_for_end(std::chrono::seconds timeout, const std::stop_token& cancel) {
        std::unique_lock lock(mutex_);
        ended_.wait_for(lock, cancel, timeout, [&] { return command_.has_ended(); });
    }

    command_state take_state(bool stop) {
        const std::scoped_lock lock(mutex_);
        if (stop)
            command_.end(ending::stopped);
        return command_.take_state();
    }

private:
    void read_until(const std::stop_token& stop) {
        for (bool has_ended = false; !has_ended && !stop.stop_requested();) {
            const stream::chunk chunk = command_.next_chunk(read_interval);
            const std::scoped_lock lock(mutex_);
            command_.accept(chunk);
            has_ended = command_.has_ended();
        }
        ended_.notify_all();
    }

    std::mutex mutex_;
    std::condition_variable_any ended_;
    running_command command_;
    std::jthread reader_;
};

background_jobs::background_jobs(const services& host, settings config)
    : host_(host), config_(std::move(config)) {}

background_jobs::~background_jobs() = default;

tool_result background_jobs::start(std::string_view session, admitted_command command,
                                   const std::stop_token& cancel) {
    std::unique_lock lock(mutex_);
    session_jobs& jobs = sessions_[std::string(session)];
    if (jobs.by_number.size() >= max_jobs_in_session)
        return tool_error(fmt::format("There are {} background jobs already, the oldest being job "
                                      "{}. Stop one with bash_job first.",
                                      max_jobs_in_session, jobs.by_number.begin()->first));
    const std::int64_t number = ++jobs.last_number;
    const auto started = std::make_shared<job>(host_, std::move(command), config_);
    jobs.by_number[number] = started;
    lock.unlock();

    started->wait_for_end(start_wait, cancel);
    return check(session, number, cancel.stop_requested());
}

tool_result background_jobs::check(std::string_view session, std::int64_t number, bool stop) {
    std::unique_lock lock(mutex_);
    const auto jobs = sessions_.find(session);
    if (jobs == sessions_.end() || !jobs->second.by_number.contains(number))
        return tool_error(fmt::format("There is no job {}. A job is forgotten once its end has "
                                      "been reported, and when its session is closed.",
                                      number));
    const std::shared_ptr<job> found = jobs->second.by_number.at(number);
    command_state state = found->take_state(stop);
    if (state.how != ending::running)
        jobs->second.by_number.erase(number);
    lock.unlock();

    state.job = number;
    return report(state, config_);
}

void background_jobs::end_session(std::string_view session) {
    std::unique_lock lock(mutex_);
    const auto ended = sessions_.extract(std::string(session));
    lock.unlock(); // Joining the jobs' threads takes a moment.
}

} // namespace belay::shell
