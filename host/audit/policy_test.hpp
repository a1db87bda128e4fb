// Policy tests: calls with their expected decisions, put through a gate. No tool runs.
#pragma once

#include "runtime/deployment.hpp"

namespace belay::audit {

struct expected_call {
    std::string place; ///< "FILE:LINE: tests[0].calls[1]"

    /// As the file has it, checked against policy_test.schema.json.
    json::object fields;
};

/// The calls of one session.
struct policy_test {
    std::string file;
    std::string name;
    json::object state; ///< Each plugin's state at the start, by its name in the manifest.
    std::vector<expected_call> calls;
};

/// A failure lists every mistake in the file, with its line.
result<std::vector<policy_test>> read_policy_tests(const std::filesystem::path& file);

/// Gives a line for each call that did not get the expected decision.
task<std::vector<std::string>> run_policy_test(runtime::deployment& deployed,
                                               const gate::policy& rules, const policy_test& test,
                                               std::stop_token stop);

} // namespace belay::audit
