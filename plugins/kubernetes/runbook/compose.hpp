// Makes the runbook from code's report and a model's answer.
#pragma once

#include "runbook/report.hpp"

#include <belay/answer.hpp>

#include <memory>

namespace belay::kubernetes {

struct runbook_request {
    json::value draft{};          ///< The model's answer; null if there is no model.
    json::value report{};         ///< Null if no scan came first.
    std::optional<scope> asked{}; ///< Likewise.
    json::value schema{};         ///< The manifest's `output_schema`, or null.
    bool was_sent_back = false;

    /// Called only if there is a claim or a citation to check.
    std::function<reading<std::shared_ptr<cluster>>()> open{};
    engine_options options{};
};

/// A `confirmed` claim is sent back unless the rules confirm it and it answers the question. A bad
/// step or citation is sent back once, and then left out. The text is the runbook's Markdown.
stop_answer compose_runbook(const runbook_request& request);

} // namespace belay::kubernetes
