// The last word on a model's runbook, and its form for people.
#pragma once

#include "cluster/cluster.hpp"
#include "engine/investigation.hpp"

#include <belay/answer.hpp>

#include <memory>

namespace belay::kubernetes {

/// Whether an output has a runbook's `status` and `target`.
bool is_runbook(const json::value& output);

/// A runbook with blanks. A small model fills in a form far more surely than it follows a schema.
json::value runbook_form(const target& subject, std::string_view cause);

/// Sends back a runbook that has a blank left, or is `confirmed` though the rules do not confirm
/// it. One that passes gets their evidence; an `inconclusive` one gets no cause and no evidence.
/// The text is its Markdown. The cluster is opened only if there is a claim to check.
stop_answer check_runbook(json::value runbook,
                          const std::function<reading<std::shared_ptr<cluster>>()>& open);

} // namespace belay::kubernetes
