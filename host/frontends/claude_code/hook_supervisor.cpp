#include "frontends/claude_code/hook_supervisor.hpp"

#include "support/json/json_text.hpp"
#include "support/text/print_error.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>

namespace belay::frontends {
namespace {

constexpr int blocking_exit_code = 2;

constexpr char answered = 'a';
constexpr char blocked = 'b';
constexpr char unfinished = 'u';

/// Time for the child to kill the processes that its plugins have started.
constexpr std::chrono::milliseconds time_to_clean_up{500};

/// Every signal that would end the process, and SIGCHLD.
sigset_t awaited_signals() {
    sigset_t signals;
    ::sigfillset(&signals);
    for (const int harmless : {SIGWINCH, SIGURG, SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU, SIGPIPE})
        ::sigdelset(&signals, harmless);
    return signals;
}

/// The child's status, or why the wait ended first.
result<int> await_exit(pid_t child, clock::time_point deadline) {
    const sigset_t signals = awaited_signals();
    int status = 0;
    while (::waitpid(child, &status, WNOHANG) != child) {
        const auto left = std::chrono::nanoseconds(deadline - clock::now()).count();
        if (left <= 0)
            return fail("it did not decide in time; --timeout gives it longer");
        const timespec timeout_left{left / std::nano::den, left % std::nano::den};
        if (const int signal = ::sigtimedwait(&signals, nullptr, &timeout_left);
            signal > 0 && signal != SIGCHLD)
            return fail("it got a signal ({})", ::strsignal(signal));
    }
    return status;
}

std::string why_unanswered(const result<int>& status) {
    if (!status)
        return status.error().message;
    if (WIFSIGNALED(*status))
        return fmt::format("it crashed ({})", ::strsignal(WTERMSIG(*status)));
    return fmt::format("it exited with code {} before it had decided", WEXITSTATUS(*status));
}

[[noreturn]] void give_up(std::string_view why) {
    support::print_error(fmt::format("the hook failed, so it blocks: {}", why));
    ::_exit(blocking_exit_code);
}

[[noreturn]] void supervise(pid_t child, const support::descriptor& answer_file,
                            clock::time_point deadline) {
    const result<int> status = await_exit(child, deadline);
    if (!status) {
        ::kill(child, SIGTERM);
        if (!await_exit(child, clock::now() + time_to_clean_up))
            ::kill(child, SIGKILL);
    }
    ::lseek(answer_file.get(), 0, SEEK_SET);
    const result<std::string> held = support::read_all(answer_file.get(), SIZE_MAX);
    const std::string_view text = held ? std::string_view(*held) : "";
    const char state = text.empty() || !status ? unfinished : text.front();

    // An answer that came too late is not printed: it might allow.
    const bool prints = !text.empty() && (state != unfinished || text.front() != answered);
    if (prints && !support::write_all(STDOUT_FILENO, text.substr(1)))
        give_up("its answer could not be written");
    if (state == unfinished)
        give_up(why_unanswered(status));
    ::_exit(state == answered ? 0 : blocking_exit_code);
}

} // namespace

hook_supervisor::hook_supervisor(clock::duration time_limit)
    : answer_file_(::memfd_create("belay-hook", MFD_CLOEXEC)) {
    const auto deadline = clock::now() + time_limit;
    const sigset_t signals = awaited_signals();
    sigset_t usual;
    std::signal(SIGCHLD, SIG_DFL); // If it were ignored, the child's status would be lost.
    ::sigprocmask(SIG_BLOCK, &signals, &usual);

    const pid_t child = answer_file_ ? ::fork() : -1;
    if (child < 0)
        give_up(support::last_error());
    if (child > 0)
        supervise(child, answer_file_, deadline);
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    ::sigprocmask(SIG_SETMASK, &usual, nullptr);
}

void hook_supervisor::if_it_fails(const json::object& fields) const {
    leave(unfinished, fields);
}

void hook_supervisor::answer(const json::object& fields) const {
    leave(answered, fields);
    std::fflush(nullptr);
    ::_exit(0);
}

void hook_supervisor::block(const json::object& fields, std::string_view why) const {
    support::print_error(why);
    leave(blocked, fields);
    std::fflush(nullptr);
    ::_exit(blocking_exit_code);
}

// The state is written last, so that a partly written answer is ignored.
void hook_supervisor::leave(char state, const json::object& fields) const {
    const std::string text =
        unfinished + (fields.empty() ? "" : support::to_json_text(fields) + '\n');
    if (::ftruncate(answer_file_.get(), 0) != 0 || ::lseek(answer_file_.get(), 0, SEEK_SET) != 0 ||
        !support::write_all(answer_file_.get(), text) ||
        ::pwrite(answer_file_.get(), &state, 1, 0) != 1)
        give_up(support::last_error());
}

} // namespace belay::frontends
