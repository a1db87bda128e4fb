#include "process/spawn.hpp"

#include "process/descriptor_limit.hpp"

#include <spawn.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <ranges>
#include <set>
#include <thread>

namespace belay::process {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> environment_with(const std::map<std::string, std::string>& added,
                                          bool is_clean) {
    std::vector<std::string> all;
    for (char** entry = environ; *entry && !is_clean; ++entry)
        if (const std::string text = *entry; !added.contains(text.substr(0, text.find('='))))
            all.push_back(text);
    for (const auto& [name, value] : added)
        all.push_back(fmt::format("{}={}", name, value));
    return all;
}

std::vector<char*> pointers_to(const std::vector<std::string>& texts) {
    std::vector<char*> pointers;
    pointers.reserve(texts.size() + 1);
    for (const std::string& text : texts)
        pointers.push_back(const_cast<char*>(text.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

void assign_descriptors(posix_spawn_file_actions_t& actions, const std::vector<int>& descriptors) {
    // A source descriptor may equal another's target, so each is first moved to an unused number.
    const int count = static_cast<int>(descriptors.size());
    std::vector<int> spare;
    for (int number = count; std::ssize(spare) < count; ++number)
        if (std::ranges::find(descriptors, number) == descriptors.end())
            spare.push_back(number);
    for (int index = 0; index < count; ++index)
        ::posix_spawn_file_actions_adddup2(&actions, descriptors[index], spare[index]);
    for (int index = 0; index < count; ++index)
        ::posix_spawn_file_actions_adddup2(&actions, spare[index], index);
    ::posix_spawn_file_actions_addclosefrom_np(&actions, count);
}

enum class relation { unrelated, descendant, unclear };

relation relation_of(pid_t process, pid_t leader, const std::string& mark) {
    if (::getsid(process) == leader)
        return relation::descendant;
    const fs::path folder = fmt::format("/proc/{}", process);
    std::error_code no_program; // Kernel threads, zombies and other users' processes.
    if (fs::read_symlink(folder / "exe", no_program).empty())
        return relation::unrelated;
    const auto environment = support::read_file(folder / "environ", SIZE_MAX);
    if (!environment)
        return relation::unrelated;
    if (environment->find(mark + '=') != std::string::npos)
        return relation::descendant;
    // In the middle of an exec, a process shows no environment.
    return environment->empty() && process > leader ? relation::unclear : relation::unrelated;
}

} // namespace

result<pid_t> spawn(const spawn_request& request) {
    posix_spawn_file_actions_t actions;
    ::posix_spawn_file_actions_init(&actions);
    assign_descriptors(actions, request.descriptors);
    ::posix_spawn_file_actions_addchdir_np(&actions, request.directory.c_str());

    posix_spawnattr_t attributes;
    ::posix_spawnattr_init(&attributes);
    sigset_t signals;
    ::sigemptyset(&signals);
    ::posix_spawnattr_setsigmask(&attributes, &signals);
    ::sigfillset(&signals);
    ::posix_spawnattr_setsigdefault(&attributes, &signals);
    ::posix_spawnattr_setflags(&attributes,
                               POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    // If whoever started us ignores SIGCHLD, the kernel would discard the child's exit code.
    struct sigaction on_child{};
    if (::sigaction(SIGCHLD, nullptr, &on_child) == 0 && on_child.sa_handler == SIG_IGN)
        std::signal(SIGCHLD, SIG_DFL);

    const std::vector<std::string> environment = environment_with(request.env, request.clean_env);
    pid_t child = 0;
    const int error =
        ::posix_spawn(&child, request.program.c_str(), &actions, &attributes,
                      pointers_to(request.arguments).data(), pointers_to(environment).data());
    ::posix_spawnattr_destroy(&attributes);
    ::posix_spawn_file_actions_destroy(&actions);
    if (error != 0)
        return failure{std::generic_category().message(error)};
    restore_descriptor_limit(child);
    return child;
}

fs::path find_program(std::string_view name, std::string_view search_path,
                      const std::function<bool(const fs::path&)>& accept) {
    for (const auto folder : std::views::split(search_path, ':')) {
        fs::path program = fs::path(folder.begin(), folder.end()) / name;
        std::error_code absent;
        if (program.is_absolute() && fs::is_regular_file(program, absent) &&
            ::access(program.c_str(), X_OK) == 0 && (!accept || accept(program)))
            return program;
    }
    return {};
}

support::descriptor open_pidfd(pid_t process) {
    return support::descriptor(static_cast<int>(::syscall(SYS_pidfd_open, process, 0)));
}

void kill_descendants(pid_t leader, const std::string& mark) {
    constexpr int max_passes = 20; // A descendant may fork while we look.
    std::set<pid_t> seen{leader};
    std::set<pid_t> unclear;
    bool again = true;
    for (int pass = 0; again && pass < max_passes; ++pass) {
        if (pass > 0)
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
        again = false;
        std::error_code error;
        for (fs::directory_iterator entry("/proc", error), end; entry != end;
             entry.increment(error)) {
            const auto process =
                static_cast<pid_t>(std::strtol(entry->path().filename().c_str(), nullptr, 10));
            if (process <= 0 || seen.contains(process))
                continue;
            const relation kind = relation_of(process, leader, mark);
            if (kind == relation::unclear && unclear.insert(process).second) {
                again = true;
                continue;
            }
            seen.insert(process);
            if (kind == relation::descendant && ::kill(process, SIGKILL) == 0)
                again = true;
        }
    }
}

} // namespace belay::process
