// The template that turns an alert into a prompt.
#pragma once

#include "support/result.hpp"

#include <belay/json.hpp>

namespace belay::manifest {

/// Replaces each `{{placeholder}}` with one bounded line, which is not expanded again. `alert` is
/// an item of Alertmanager's webhook. Only an error in the template fails, whatever the alert.
result<std::string> fill_alert_prompt(std::string_view pattern, const json::object& alert);

} // namespace belay::manifest
