#include "conformance/runner.hpp"

#include "conformance/test_instance.hpp"
#include "support/json/json_text.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

namespace belay::conformance {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// Lets a check's own timeouts, which have better messages, expire first.
constexpr clock::duration deadline_margin = 3s;

class scratch_folder {
public:
    scratch_folder() {
        std::string name = fs::canonical(fs::temp_directory_path()) / "belay-conformance-XXXXXX";
        if (!::mkdtemp(name.data()))
            throw std::system_error(errno, std::generic_category(), "cannot make " + name);
        path_ = name;
    }
    scratch_folder(const scratch_folder&) = delete;
    ~scratch_folder() {
        std::error_code ignored;
        fs::remove_all(path_, ignored);
    }

    const fs::path& path() const { return path_; }

private:
    fs::path path_;
};

/// False if `work` threw. The findings then have the reason and an `end`.
bool attempt(findings& found, const std::function<void()>& work) {
    try {
        work();
        return true;
    } catch (const check_aborted& stopped) {
        found.add({check_finding::kind::aborted, stopped.text, stopped.violated});
    } catch (const std::exception& error) {
        found.reject(fail("an exception ended the check: {}", error.what()));
    } catch (...) {
        found.reject(
            fail("an exception escaped from the plugin; none may leave a function of the ABI"));
    }
    found.add({check_finding::kind::end});
    return false;
}

/// The child dies with this process, and runs no destructors: the plugin's threads may be busy.
pid_t fork_to(const std::function<void()>& work) {
    std::fflush(nullptr);
    const pid_t child = ::fork();
    if (child < 0)
        throw std::system_error(errno, std::generic_category(), "cannot start a process");
    if (child > 0)
        return child;
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    work();
    std::fflush(nullptr);
    std::_Exit(0);
}

/// Waits for the child, and describes its exit for the case that it crashed or hung.
std::string supervise(pid_t child, const findings& found, clock::duration timeout) {
    std::size_t last_size = 0;
    auto last_progress = clock::now();
    siginfo_t end{};
    while (::waitid(P_PID, child, &end, WEXITED | WNOHANG | WNOWAIT) == 0 && end.si_pid == 0 &&
           clock::now() - last_progress < timeout + deadline_margin) {
        std::this_thread::sleep_for(2ms);
        if (const std::size_t size = found.size(); std::exchange(last_size, size) != size)
            last_progress = clock::now();
    }
    ::kill(-child, SIGKILL); // Also the plugin's child processes.
    ::kill(child, SIGKILL);
    ::waitpid(child, nullptr, 0);
    if (end.si_pid == 0)
        return fmt::format("it hung for more than {:g} s", seconds_in(timeout));
    if (end.si_code == CLD_EXITED)
        return fmt::format("it ended the process with exit code {}", end.si_status);
    return fmt::format("it died of signal {} ({})", end.si_status, ::strsignal(end.si_status));
}

check_result summarize(const check& chosen, const std::vector<check_finding>& all,
                       std::string_view exit_description,
                       const std::function<bool(int)>& is_selected) {
    check_result checked;
    std::string doing = "starting";
    bool has_ended = false;
    const auto add_message = [&](check_status ended, const std::string& text) {
        checked.ended = std::max(checked.ended, ended);
        if (std::ranges::count(checked.messages, text) == 0)
            checked.messages.push_back(text);
    };
    for (const auto& [what, text, violated] : all) {
        using enum check_finding::kind;
        const int owner =
            violated == rule::of_this_check ? chosen.number : static_cast<int>(violated);
        if (what == step) {
            doing = text;
        } else if (what == end) {
            has_ended = true;
        } else if (what == aborted && owner != chosen.number && is_selected(owner)) {
            add_message(check_status::skipped, fmt::format("see check {}", owner));
            checked.abort_reason = text;
        } else if (what == note || what == skip) {
            add_message(what == skip ? check_status::skipped : check_status::passed, text);
        } else {
            add_message(what == warning ? check_status::warning : check_status::failed, text);
        }
    }
    if (!has_ended)
        add_message(
            check_status::crashed,
            fmt::format("{} while {}; a plugin must return from each function, and report errors "
                        "with BELAY_FAILED\nTo debug it, add --in-process --run_test={}/{:02}_{}",
                        exit_description, doing, chosen.group, chosen.number, chosen.name));
    return checked;
}

} // namespace

std::string_view name_of(check_status ended) {
    constexpr std::array names{"passed", "skipped", "warning", "failed", "crashed"};
    return names.at(static_cast<std::size_t>(ended));
}

check_result run_check(const check& chosen, const run_options& options,
                       const std::function<bool(int)>& is_selected) {
    const scratch_folder scratch;
    const auto found = std::make_shared<findings>();
    const auto perform = [&] {
        const auto run = [&] {
            fixture env(options, found, scratch.path());
            chosen.run(env);
        };
        if (attempt(*found, run))
            found->add({check_finding::kind::end});
    };

    std::string exit_description;
    if (options.in_process) {
        perform();
        fs::current_path(options.config_folder);
    } else {
        const pid_t child = fork_to([&] {
            ::setsid();
            ::dup2(support::descriptor(::open("/dev/null", O_RDONLY)).get(), STDIN_FILENO);
            ::dup2(STDERR_FILENO, STDOUT_FILENO); // A stray print must not get into a report.
            perform();
        });
        exit_description = supervise(child, *found, options.timeout);
    }
    return summarize(chosen, found->read(), exit_description, is_selected);
}

transcript in_new_process(fixture& env, const std::function<transcript()>& work) {
    if (env.options.in_process)
        return work();
    const support::descriptor file(::memfd_create("answers", MFD_CLOEXEC));
    const pid_t child = fork_to([&] {
        attempt(*env.found, [&] {
            std::ignore = support::write_all(file.get(), support::to_json_text(work()));
        });
    });
    int status = 0;
    ::waitpid(child, &status, 0);
    if (WIFSIGNALED(status))
        std::raise(WTERMSIG(status));

    ::lseek(file.get(), 0, SEEK_SET);
    const auto text = support::read_all(file.get(), std::size_t{1} << 30);
    auto answers = support::parse_json_object(text ? *text : "", 2 * support::max_json_depth);
    if (!answers)
        std::_Exit(WEXITSTATUS(status));
    return std::move(*answers);
}

} // namespace belay::conformance
