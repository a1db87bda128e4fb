#include "conformance/runner.hpp"

#include "conformance/trial.hpp"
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

/// A check's own waits give better messages, so they get the time to end first.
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

/// Whether `work` returned. If not, the findings say why, and that the check has ended.
bool attempt(findings& found, const std::function<void()>& work) {
    try {
        work();
        return true;
    } catch (const obstacle& met) {
        found.add({finding::kind::obstacle, met.text, met.broken});
    } catch (const std::exception& error) {
        found.reject(fail("an exception ended the check: {}", error.what()));
    } catch (...) {
        found.reject(
            fail("an exception escaped from the plugin; none may leave a function of the ABI"));
    }
    found.add({finding::kind::end});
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

/// How the child ended, in words that matter only if it did not get through.
std::string supervise(pid_t child, const findings& found, clock::duration patience) {
    std::size_t heard = 0;
    auto last_heard = clock::now();
    siginfo_t end{};
    while (::waitid(P_PID, child, &end, WEXITED | WNOHANG | WNOWAIT) == 0 && end.si_pid == 0 &&
           clock::now() - last_heard < patience + deadline_margin) {
        std::this_thread::sleep_for(2ms);
        if (const std::size_t size = found.size(); std::exchange(heard, size) != size)
            last_heard = clock::now();
    }
    ::kill(-child, SIGKILL); // With all that the plugin has started.
    ::kill(child, SIGKILL);
    ::waitpid(child, nullptr, 0);
    if (end.si_pid == 0)
        return fmt::format("it hung for more than {:g} s", seconds_in(patience));
    if (end.si_code == CLD_EXITED)
        return fmt::format("it ended the process with exit code {}", end.si_status);
    return fmt::format("it died of signal {} ({})", end.si_status, ::strsignal(end.si_status));
}

verdict judge(const check& chosen, const std::vector<finding>& all, std::string_view death,
              const std::function<bool(int)>& is_selected) {
    verdict judged;
    std::string doing = "starting";
    bool has_ended = false;
    const auto remark = [&](outcome ended, const std::string& text) {
        judged.ended = std::max(judged.ended, ended);
        if (std::ranges::count(judged.remarks, text) == 0)
            judged.remarks.push_back(text);
    };
    for (const auto& [what, text, broken] : all) {
        using enum finding::kind;
        const int owner = broken == rule::of_this_check ? chosen.number : static_cast<int>(broken);
        if (what == step) {
            doing = text;
        } else if (what == end) {
            has_ended = true;
        } else if (what == obstacle && owner != chosen.number && is_selected(owner)) {
            remark(outcome::skipped, fmt::format("see check {}", owner));
            judged.obstacle = text;
        } else if (what == note || what == skip) {
            remark(what == skip ? outcome::skipped : outcome::passed, text);
        } else {
            remark(what == warning ? outcome::warning : outcome::failed, text);
        }
    }
    if (!has_ended)
        remark(
            outcome::crashed,
            fmt::format("{} while {}; a plugin must return from each function, and tell of trouble "
                        "with BELAY_FAILED\nTo debug it, add --in-process --run_test={}/{:02}_{}",
                        death, doing, chosen.group, chosen.number, chosen.name));
    return judged;
}

} // namespace

std::string_view name_of(outcome ended) {
    constexpr std::array names{"passed", "skipped", "warning", "failed", "crashed"};
    return names.at(static_cast<std::size_t>(ended));
}

verdict run_check(const check& chosen, const subject& tested,
                  const std::function<bool(int)>& is_selected) {
    const scratch_folder scratch;
    const auto found = std::make_shared<findings>();
    const auto perform = [&] {
        const auto run = [&] {
            bench on(tested, found, scratch.path());
            chosen.run(on);
        };
        if (attempt(*found, run))
            found->add({finding::kind::end});
    };

    std::string death;
    if (tested.in_process) {
        perform();
        fs::current_path(tested.config_folder);
    } else {
        const pid_t child = fork_to([&] {
            ::setsid();
            ::dup2(support::descriptor(::open("/dev/null", O_RDONLY)).get(), STDIN_FILENO);
            ::dup2(STDERR_FILENO, STDOUT_FILENO); // A stray print must not get into a report.
            perform();
        });
        death = supervise(child, *found, tested.patience);
    }
    return judge(chosen, found->read(), death, is_selected);
}

transcript in_new_process(bench& on, const std::function<transcript()>& work) {
    if (on.tested.in_process)
        return work();
    const support::descriptor file(::memfd_create("answers", MFD_CLOEXEC));
    const pid_t child = fork_to([&] {
        attempt(*on.found, [&] {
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
