// The last word on a model's runbook, and its form for people.
#pragma once

#include "cluster.hpp"

#include <belay/answer.hpp>

#include <memory>

namespace belay::kubernetes {

/// Whether an output has a runbook's `status` and `target`.
bool is_runbook(const json::value& output);

/// Sends a `confirmed` runbook back unless the rules confirm it too. One that passes gets their
/// evidence; an `inconclusive` one gets no cause and no evidence. The text is its Markdown.
/// The cluster is opened only if there is a claim to check.
stop_answer check_runbook(json::value runbook,
                          const std::function<reading<std::shared_ptr<cluster>>()>& open);

} // namespace belay::kubernetes
