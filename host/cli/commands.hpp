// The commands, as data from which the parser, the help and shell completion are made.
#pragma once

#include "async/task.hpp"
#include "manifest/load.hpp"

#include <variant>

namespace belay::cli {

namespace exit_code {
inline constexpr int success = 0;
inline constexpr int error = 1;
inline constexpr int usage = 2; ///< Nothing ran.
inline constexpr int refusal = 3;
inline constexpr int limit = 4;
inline constexpr int cancelled = 130;
} // namespace exit_code

struct option {
    std::string names;      ///< "-m,--manifest", or "PROMPT" for an argument.
    std::string value_name; ///< For the help. Empty for a flag or an argument.
    std::string help;
    std::variant<bool*, std::string*, std::vector<std::string>*, std::int64_t*, double*> target;
    bool required = false;
    std::vector<std::string> choices;
    std::string variable; ///< An environment variable that supplies the default.
};

struct command {
    std::string name;
    std::string job; ///< The description in the help. Empty hides the command.
    std::vector<option> options;

    /// Gives the exit code. It owns what the options' targets point to.
    std::function<task<int>()> run;

    std::vector<command> subcommands;
};

/// What every command that loads a manifest takes.
struct common_options {
    manifest::selection selection;
    bool json = false;
    bool verbose = false;

    /// `own`, followed by the options that fill this in.
    std::vector<option> after(std::vector<option> own);
};

/// Prints the error, and returns the exit code for wrong usage.
int refuse_usage(const failure& why);

command run_command();
command chat_command();
command check_command();
command call_command();
command explain_command();
command test_command();
command journal_command();
command new_command();
command inspect_command();
command hook_command();
command mcp_command();
command serve_command();
command completion_command();
command worker_command();

std::vector<command> all_commands();

/// Parses the command line, runs its command, and gives the exit code.
int run_command_line(int argc, char** argv);

} // namespace belay::cli
