// Code's answer to a question. It is kept as JSON in the session's state, for the Stop hook:
//
//   target        what was asked about
//   finding       the answer, as the engine writes it; absent if there is none
//   reason        why there is none
//   observations  what looks wrong there, and no rule explains
//   others        the other root causes in the namespace, with no evidence or steps
//   scanned       true if the namespace could be scanned
#pragma once

#include "engine/investigation.hpp"
#include "runbook/scope.hpp"

namespace belay::kubernetes {

json::object diagnose(cluster& source, const scope& asked, const engine_options& options);

/// Asks for the object itself, since a shared scan can be older than an outage. Fails only if the
/// cluster does not answer.
reading<void> check_reachable(cluster& source, const scope& asked);

/// The report when nothing could be read.
json::object failed_report(const scope& asked, std::string_view reason);

/// The finding in a sentence, or why there is none.
std::string verdict_line(const json::value& report);

/// A short summary for the model, since each prompt token costs a local model time.
std::string brief_for_model(const json::value& report);

/// For the person, when the run ends without a runbook.
std::string note_for_user(const json::value& report);

/// "Deployment shop/web: oom_killed (memory_limit)".
std::string finding_title(const json::value& found);

/// "It is killed at its memory limit.", to follow the title.
std::string summary_without_subject(const json::value& found);

/// Whether the object is the finding's subject, or is affected by it.
bool concerns(const finding& found, const target& object);

} // namespace belay::kubernetes
