#include "process/child.hpp"

#include "async/blocking.hpp"
#include "async/watched.hpp"
#include "process/launch.hpp"
#include "support/text/text.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

namespace belay::process {
namespace {

/// A process in uninterruptible sleep cannot be killed, and must not keep us from exiting.
constexpr std::chrono::milliseconds kill_timeout{500};

constexpr std::size_t kept_output_size = 1024;

struct pipe_ends {
    support::descriptor reader;
    support::descriptor writer;

    pipe_ends() {
        std::array<int, 2> ends{-1, -1};
        if (::pipe2(ends.data(), O_CLOEXEC) == 0) {
            reader = support::descriptor(ends[0]);
            writer = support::descriptor(ends[1]);
        }
    }
};

std::string read_waiting_bytes(const async::watched& pipe) {
    int size = 0;
    ::ioctl(pipe.get(), FIONREAD, &size);
    std::string bytes(static_cast<unsigned>(size), '\0');
    // Nobody else reads this pipe, so the read returns all `size` bytes.
    return ::read(pipe.get(), bytes.data(), bytes.size()) == size ? bytes : std::string();
}

/// A started process, and the coroutines that serve its pipes.
class child {
public:
    child(const executor& loop, const child_pipes& pipes)
        : loop_(loop), pipes_(pipes), pumps_(loop) {}

    result<void> start(spawn_request request, bool merge_stderr,
                       sandbox::socket_broker* broker = nullptr) {
        pipe_ends input;
        pipe_ends output;
        pipe_ends errors;
        if (!input.reader || !output.reader || !errors.reader)
            return failure{support::last_error()};
        request.descriptors[STDIN_FILENO] = input.reader.get();
        request.descriptors[STDOUT_FILENO] = output.writer.get();
        request.descriptors[STDERR_FILENO] = (merge_stderr ? output : errors).writer.get();
        result<pid_t> spawned;
        if (broker)
            broker->start_processes([&] { spawned = spawn(request); });
        else
            spawned = spawn(request);
        if (!spawned)
            return spawned.error();
        pid_ = *spawned;

        support::descriptor pidfd = open_pidfd(pid_);
        if (!pidfd) {
            const failure unwatched = fail("it cannot be watched: {}", support::last_error());
            ::kill(-pid_, SIGKILL);
            ::waitpid(pid_, nullptr, 0);
            return unwatched;
        }
        exit_.emplace(loop_, std::move(pidfd));
        pumps_.spawn(feed(async::watched(loop_, std::move(input.writer))));
        pumps_.spawn(
            drain(async::watched(loop_, std::move(output.reader)), child_output::standard));
        if (broker)
            pumps_.spawn(broker->serve(ended_.get_token()));
        if (!merge_stderr)
            pumps_.spawn(
                drain(async::watched(loop_, std::move(errors.reader)), child_output::error));
        return {};
    }

    pid_t pid() const { return pid_; }

    /// The start of what it printed.
    const std::string& first_output() const { return first_output_; }

    /// Waits for the exit or the stop, and kills the process group. The child stays a zombie, so
    /// that its PID is not reused.
    task<void> run(std::stop_token stop) {
        co_await exit_->readable(stop);
        ::kill(-pid_, SIGKILL);
        co_await exit_->readable({}, clock::now() + kill_timeout);
    }

    /// Delivers what is in the pipes now, whoever still holds them open, and collects the status.
    task<child_end> finish() {
        ended_.request_stop();
        co_await pumps_.join();
        int status = SIGKILL;
        ::waitpid(pid_, &status, WNOHANG);
        if (WIFEXITED(status))
            co_return child_end{false, WEXITSTATUS(status)};
        co_return child_end{true, WTERMSIG(status)};
    }

private:
    task<void> feed(async::watched pipe) {
        const std::stop_token stop = ended_.get_token();
        std::string bytes;
        std::size_t written = 0;
        while (!stop.stop_requested()) {
            if (written == bytes.size()) {
                bytes = co_await pipes_.next_input(stop);
                written = 0;
            }
            if (bytes.empty())
                break;
            const ssize_t count =
                ::write(pipe.get(), bytes.data() + written, bytes.size() - written);
            if (count >= 0)
                written += static_cast<std::size_t>(count);
            else if (errno == EAGAIN)
                co_await pipe.writable(stop);
            else
                written = bytes.size(); // The child closed its input: discard the rest.
        }
    }

    task<void> drain(async::watched pipe, child_output kind) {
        const std::stop_token stop = ended_.get_token();
        for (bool last = false; !last;) {
            co_await pipes_.wait_for_room(stop);
            co_await pipe.readable(stop);
            std::string bytes = read_waiting_bytes(pipe);
            last = stop.stop_requested() || (bytes.empty() && has_hung_up(pipe));
            if (first_output_.size() < kept_output_size)
                first_output_ += std::string_view(bytes).substr(0, kept_output_size);
            if (!bytes.empty())
                pipes_.deliver(kind, std::move(bytes));
        }
    }

    static bool has_hung_up(const async::watched& pipe) {
        pollfd state{.fd = pipe.get(), .events = POLLIN};
        return ::poll(&state, 1, 0) == 1 && !(state.revents & POLLIN);
    }

    executor loop_;
    const child_pipes& pipes_;
    async::task_group pumps_;
    std::stop_source ended_;
    pid_t pid_ = 0;
    std::optional<async::watched> exit_;
    std::string first_output_;
};

task<result<child_end>> run_plain(const process_options& options, const sandbox::boundaries& limits,
                                  const child_pipes& pipes, std::stop_token stop) {
    const executor loop = co_await asio::this_coro::executor;
    auto request = plain_launch(options, limits);
    if (!request)
        co_return request.error();
    // Descendants inherit this variable, which identifies them even after a setsid().
    static std::uint64_t children = 0;
    const std::string mark = fmt::format("BELAY_CHILD_{}_{}", ::getpid(), ++children);
    request->env.emplace(mark, "1");

    child process(loop, pipes);
    if (const auto started = process.start(*request, options.merge_stderr); !started)
        co_return fail("cannot start {}: {}", options.command.front(), started.error().message);
    co_await process.run(stop);
    const std::function<void()> sweep = [pid = process.pid(), mark] {
        kill_descendants(pid, mark);
    };
    co_await async::run_blocking(sweep, {}, clock::now() + kill_timeout);
    const child_end end = co_await process.finish();
    co_return end;
}

/// Returns when the last process of a killed sandbox is gone.
task<void> wait_until_empty(const sandboxed_launch& launch) {
    const executor loop = co_await asio::this_coro::executor;
    const pid_t first = launch.first_process();
    support::descriptor pidfd = open_pidfd(first);
    if (!pidfd)
        co_return;
    async::watched exit(loop, std::move(pidfd));
    co_await exit.readable({}, clock::now() + kill_timeout);
    ::waitpid(first, nullptr, WNOHANG); // We inherit the orphan if we are PID 1.
}

task<result<child_end>> run_sandboxed(const process_options& options,
                                      const sandbox::boundaries& limits, const child_pipes& pipes,
                                      std::stop_token stop) {
    const executor loop = co_await asio::this_coro::executor;
    const auto prepared = std::make_shared<result<sandboxed_launch>>();
    const std::function<void()> prepare = [prepared, options, limits] {
        *prepared = sandboxed_launch::prepare(options, limits);
    };
    co_await async::run_blocking(prepare, stop);
    if (stop.stop_requested())
        co_return fail("the command was cancelled before it started");
    if (!*prepared)
        co_return prepared->error();
    const sandboxed_launch& launch = **prepared;

    // Not on the pool, because bubblewrap dies with the thread that started it.
    child process(loop, pipes);
    if (const auto started = process.start(launch.request(), options.merge_stderr, launch.broker());
        !started)
        co_return fail("cannot start {} in the sandbox: {}", options.command.front(),
                       started.error().message);
    co_await process.run(stop);
    co_await wait_until_empty(launch);
    std::string report = launch.restore();
    const child_end end = co_await process.finish();
    if (!end.signalled && !launch.ran_command())
        co_return sandbox_failure(process.first_output());
    if (end.number != 0 && launch.broker())
        for (const std::string& socket : launch.broker()->policy().refused())
            report += fmt::format("belay: the sandbox refused the Unix socket {}, which is not the "
                                  "command's own and is not in `expose`\n",
                                  support::printable_line(socket));
    if (!report.empty())
        pipes.deliver(options.merge_stderr ? child_output::standard : child_output::error,
                      std::move(report));
    co_return end;
}

} // namespace

task<result<child_end>> run_child(const process_options& options, const sandbox::boundaries& limits,
                                  const child_pipes& pipes, std::stop_token stop) {
    return (options.sandbox ? run_sandboxed : run_plain)(options, limits, pipes, std::move(stop));
}

} // namespace belay::process
