#include "sandbox/socket_broker.hpp"

#include "async/blocking.hpp"
#include "async/watched.hpp"
#include "sandbox/syscall_filter.hpp"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <condition_variable>

namespace belay::sandbox {
namespace {

/// Each blocking `connect` takes a thread. Past this many, a further call fails with EAGAIN.
constexpr long max_pending_calls = 256;

support::descriptor adopt(long number) {
    return support::descriptor(static_cast<int>(number));
}

/// A copy of one of a process's descriptors.
support::descriptor copy_descriptor(long process, int number) {
    const support::descriptor pidfd = adopt(::syscall(SYS_pidfd_open, process, 0));
    return adopt(::syscall(SYS_pidfd_getfd, pidfd.get(), number, 0));
}

/// A container's own filter, or Yama, may forbid this.
bool can_copy_descriptors(int any_open) {
    const auto scope = support::read_file("/proc/sys/kernel/yama/ptrace_scope", 16);
    return !(scope && scope->starts_with('3')) && copy_descriptor(::getpid(), any_open);
}

/// Filters the calling thread and all that it starts. Gives the filter's listener.
support::descriptor install_filter(std::string& program) {
    // libseccomp 2.5 cannot set the second flag. Without it a signal would repeat a `connect`.
    constexpr unsigned flags =
        SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
    const sock_fprog filter{static_cast<unsigned short>(program.size() / sizeof(sock_filter)),
                            reinterpret_cast<sock_filter*>(program.data())};
    ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    return adopt(::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &filter));
}

long process_of_thread(pid_t thread) {
    constexpr std::string_view label = "\nTgid:";
    const auto status = support::read_file(fmt::format("/proc/{}/status", thread), SIZE_MAX);
    const std::size_t at = status ? status->find(label) : std::string::npos;
    return at == std::string::npos ? 0 : std::strtol(&(*status)[at + label.size()], nullptr, 10);
}

/// Makes the connection for the caller. Gives an `errno`, or 0.
int connect_for(const seccomp_notif& call, int socket, int listener, socket_policy& policy) {
    const auto thread = static_cast<pid_t>(call.pid);
    sockaddr_storage address{};
    const auto size = static_cast<socklen_t>(call.data.args[2]);
    if (size > sizeof address)
        return EINVAL;
    const iovec ours{&address, size};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): an address in the other process.
    const iovec theirs{reinterpret_cast<void*>(call.data.args[1]), size};
    if (::process_vm_readv(thread, &ours, 1, &theirs, 1, 0) != size)
        return EFAULT;
    // If the caller has died, its PID may have been reused.
    if (::ioctl(listener, SECCOMP_IOCTL_NOTIF_ID_VALID, &call.id) != 0)
        return ESRCH;

    if (is_unix_socket(socket))
        return policy.connect(thread, socket, address, size);
    return ::connect(socket, reinterpret_cast<sockaddr*>(&address), size) == 0 ? 0 : errno;
}

void respond(int listener, seccomp_notif_resp response) {
    ::ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &response); // It fails if the caller has died.
}

void answer_call(const seccomp_notif& call, int listener, socket_policy& policy) {
    const auto thread = static_cast<pid_t>(call.pid);
    seccomp_notif_resp response{.id = call.id};
    if (const support::descriptor socket =
            copy_descriptor(process_of_thread(thread), static_cast<int>(call.data.args[0]));
        !socket) {
        response.error = -errno;
    } else if (call.data.nr == SYS_connect) {
        response.error = -connect_for(call, socket.get(), listener, policy);
    } else {
        if (is_unix_socket(socket.get()))
            policy.record_listener(thread, socket.get());
        response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
    }
    respond(listener, response); // Our copy is closed by now, so it cannot keep the socket open.
}

void wait_until_stopped(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait(lock, stop, [] { return false; });
}

} // namespace

std::unique_ptr<socket_broker> socket_broker::create(std::vector<std::filesystem::path> exposed) {
    auto program = broker_filter();
    if (!program)
        return nullptr;
    auto broker = std::make_unique<socket_broker>();
    std::promise<support::descriptor> installed;
    std::future<support::descriptor> listener = installed.get_future();
    broker->filtered_thread_ =
        std::jthread([program = std::move(*program), installed = std::move(installed),
                      job = broker->job_.get_future()](const std::stop_token& stop) mutable {
            installed.set_value(install_filter(program));
            job.get()();
            wait_until_stopped(stop); // Bubblewrap dies with the thread that started it.
        });
    broker->listener_ = std::make_shared<const support::descriptor>(listener.get());
    if (!*broker->listener_ || !can_copy_descriptors(broker->listener_->get()))
        return nullptr;
    broker->policy_ = std::make_shared<socket_policy>(std::move(exposed));
    return broker;
}

socket_broker::~socket_broker() {
    if (!has_job_)
        job_.set_value(std::packaged_task<void()>([] {}));
}

void socket_broker::start_processes(std::function<void()> start) {
    std::packaged_task<void()> job(std::move(start));
    std::future<void> done = job.get_future();
    has_job_ = true;
    job_.set_value(std::move(job));
    done.get();
}

task<void> socket_broker::serve(std::stop_token stop) {
    const executor loop = co_await asio::this_coro::executor;
    async::watched calls(loop, adopt(::fcntl(listener_->get(), F_DUPFD_CLOEXEC, 0)));
    while (!stop.stop_requested()) {
        co_await calls.readable(stop);
        pollfd state{.fd = calls.get(), .events = POLLIN};
        seccomp_notif call{};
        if (::poll(&state, 1, 0) != 1 || (state.revents & POLLIN) == 0 ||
            ::ioctl(calls.get(), SECCOMP_IOCTL_NOTIF_RECV, &call) != 0)
            continue;
        if (policy_.use_count() > max_pending_calls)
            respond(calls.get(), {.id = call.id, .error = -EAGAIN});
        else
            async::run_on_pool([call, listener = listener_, policy = policy_] {
                answer_call(call, listener->get(), *policy);
            });
    }
}

} // namespace belay::sandbox
