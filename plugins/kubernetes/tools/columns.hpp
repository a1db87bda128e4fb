// One line for an object, with the columns of `kubectl get -o wide`.
#pragma once

#include "cluster/object.hpp"

namespace belay::kubernetes {

/// The name, a pod's status, and then `column=value` for each column that has one. It is scrubbed.
std::string list_row(const json::value& object, instant now);

/// kubectl's STATUS column: "Running", "Init:1/2", "CrashLoopBackOff".
std::string pod_status_column(const json::value& pod);

/// "45s", "12m", "3h", "20d".
std::string age_text(std::chrono::seconds age);

} // namespace belay::kubernetes
