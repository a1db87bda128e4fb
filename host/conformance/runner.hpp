// Runs one check in a process of its own, and says how it ended.
#pragma once

#include "conformance/bench.hpp"

namespace belay::conformance {

struct check {
    int number;
    std::string_view group;
    std::string_view name;
    void (*run)(bench&);
};

/// From best to worst.
enum class outcome { passed, skipped, warning, failed, crashed };

std::string_view name_of(outcome ended);

struct verdict {
    outcome ended = outcome::passed;
    std::vector<std::string> remarks;
    std::string obstacle; ///< What stopped it, if another check is to fail for that.
};

/// `is_selected` tells whether the check with a number is part of this run. The caller must have
/// no other threads.
verdict run_check(const check& chosen, const subject& tested,
                  const std::function<bool(int)>& is_selected);

/// Runs `work` in a fork of a check's process, which must not have loaded the plugin yet. If the
/// fork ends in any other way, so does the check. Under --in-process it is a plain call.
transcript in_new_process(bench& on, const std::function<transcript()>& work);

} // namespace belay::conformance
