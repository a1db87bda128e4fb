// The commands, and what they are given.
#pragma once

#include "io/task.hpp"
#include "manifest/load.hpp"

namespace belay::cli {

namespace exit_code {
inline constexpr int success = 0;
inline constexpr int error = 1;
inline constexpr int usage = 2; ///< Nothing ran.
inline constexpr int refusal = 3;
inline constexpr int limit = 4;
inline constexpr int cancelled = 130;
} // namespace exit_code

struct common_options {
    manifest::selection selection;
    bool json = false;
    bool verbose = false;
};

struct run_options {
    std::vector<std::string> words; ///< Of the prompt. With none it comes on standard input.
    std::string resume;
};

struct call_options {
    std::string tool;
    std::string input = "{}"; ///< JSON, or "-" for standard input.
    std::string expect;       ///< A decision; only for `explain`.
};

task<int> run(const common_options& common, const run_options& options);
task<int> check(const common_options& common);
task<int> call(const common_options& common, const call_options& options);
task<int> explain(const common_options& common, const call_options& options);

/// Parses the command line, runs its command, and gives the exit code.
int run_command_line(int argc, char** argv);

} // namespace belay::cli
