// Runs a program as a user would, and keeps what it printed.
#pragma once

#include "tests/support/files.hpp"

#include <belay/json.hpp>

#include <sys/types.h>

#include <functional>
#include <map>
#include <vector>

namespace belay::test {

struct program_result {
    int exit_code = 0; ///< The negated signal, if one ended it.
    std::string out;
    std::string err;

    /// Standard output's events of this type, or all of them.
    std::vector<json::object> events(std::string_view type = {}) const;

    /// The last event of this type. Throws, with all output, if there is none.
    json::object event(std::string_view type) const;

    /// The content of the last `tool_result`.
    std::string content() const;
};

struct program_options {
    std::vector<std::string> command;
    std::filesystem::path directory;
    std::map<std::string, std::string> env; ///< All of it.
    std::string input;

    /// A terminal device to be the three standard streams, in place of files.
    std::string terminal;
};

/// A child in a session of its own. It is killed if it still runs when this is destroyed.
class program {
public:
    explicit program(const program_options& options);
    ~program();

    pid_t pid() const { return pid_; }

    /// Standard output and standard error so far.
    std::string out() const { return streams_.read("out"); }
    std::string err() const { return streams_.read("err"); }

    program_result wait();

private:
    scratch_folder streams_;
    pid_t pid_ = 0;
};

/// Polls until the condition holds. False if it has not after a generous while.
bool eventually(const std::function<bool()>& condition);

} // namespace belay::test
