// The template that turns an alert into a prompt.
#pragma once

#include "support/result.hpp"

#include <belay/json.hpp>

namespace belay::manifest {

/// Replaces each `{{placeholder}}` with a bounded line of text, which is not read again. `alert` is
/// an item of Alertmanager's webhook. Only a mistake in the template fails, whatever the alert.
result<std::string> fill_alert_prompt(std::string_view pattern, const json::object& alert);

} // namespace belay::manifest
