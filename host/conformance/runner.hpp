// Runs one check in a process of its own, and says how it ended.
#pragma once

#include "conformance/fixture.hpp"

namespace belay::conformance {

struct check {
    int number;
    std::string_view group;
    std::string_view name;
    void (*run)(fixture&);
};

/// From best to worst.
enum class check_status { passed, skipped, warning, failed, crashed };

std::string_view name_of(check_status ended);

struct check_result {
    check_status ended = check_status::passed;
    std::vector<std::string> messages;
    std::string abort_reason; ///< Why it was aborted, if that is another check's failure.
};

/// `is_selected` tells whether the check with a number is part of this run. The caller must have
/// no other threads.
check_result run_check(const check& chosen, const run_options& options,
                       const std::function<bool(int)>& is_selected);

/// Runs `work` in a fork of a check's process, which must not have loaded the plugin yet. If the
/// fork ends in any other way, so does the check. Under --in-process it is a plain call.
transcript in_new_process(fixture& env, const std::function<transcript()>& work);

} // namespace belay::conformance
