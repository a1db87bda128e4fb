// shell_guard_bench COMMANDS.jsonl: the CPU time to make the guard, and to judge one command.
#include "shell_guard/policy/guard.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <fstream>

namespace {

using namespace belay;

constexpr int rounds = 200;
constexpr double goal_microseconds = 20;

/// Of this thread, so that other load on the machine does not count.
double cpu_microseconds() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) * 1e6 + static_cast<double>(now.tv_nsec) / 1e3;
}

} // namespace

int main(int argc, char** argv) {
    std::ifstream file(argc == 2 ? argv[1] : "");
    std::vector<std::string> commands;
    for (std::string line; std::getline(file, line);)
        commands.emplace_back(json::parse(line).at("command").as_string());
    if (commands.empty()) {
        fmt::print(stderr, "usage: shell_guard_bench COMMANDS.jsonl\n");
        return 2;
    }

    const shell_guard::workspace_probe probe{[](const std::string&) { return false; }};
    const double start = cpu_microseconds();
    const result<shell_guard::guard> rules = shell_guard::guard::create({});
    const double created = cpu_microseconds();
    rules->judge(commands[0], probe);
    fmt::print("creation {:.0f} µs, first command {:.0f} µs\n", created - start,
               cpu_microseconds() - created);

    std::vector<double> times;
    for (const std::string& command : commands) {
        const double before = cpu_microseconds();
        for (int round = 0; round < rounds; ++round)
            rules->judge(command, probe);
        times.push_back((cpu_microseconds() - before) / rounds);
    }
    std::ranges::sort(times);
    const double median = times[times.size() / 2];
    fmt::print("{} commands: median {:.1f} µs, 99th percentile {:.1f} µs\n", times.size(), median,
               times[times.size() * 99 / 100]);
    return median < goal_microseconds ? 0 : 1;
}
