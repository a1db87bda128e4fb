// The steps of a finding: exact fixes, tried on a copy of the object, and advice for the rest.
#pragma once

#include "engine/object_cache.hpp"

namespace belay::kubernetes {

struct field_change {
    std::string pointer; ///< RFC 6901. Its parent must exist.
    json::value value;   ///< Null removes the field.
};

struct fix {
    std::string description;
    std::vector<field_change> changes;

    /// Set these if kubectl has a dedicated verb for the change. Both default to `kubectl patch`.
    std::string command{};
    std::string undo_command{};
};

/// Applies the fix to a copy of the object. If the rule no longer fires on the copy, the fix and
/// its rollback become the finding's step. A change that would show a credential is not offered.
/// For an object that an operator runs, the step has no command.
void offer_fix(finding& found, const json::value& object, const fix& proposed,
               const std::function<bool(const json::value& changed)>& rule_holds);

/// Whether the object has an owner that would undo a change to it.
bool is_run_by_operator(const json::value& object);

/// Adds a step if the fix changes a pod template, and the workload would not replace its pods.
void add_pod_deletion(finding& found, object_cache& cache);

/// "/spec/template/spec" for a workload whose pods are replaced when it changes, or else nothing.
std::optional<std::string> template_pointer(const json::value& workload);

/// The same for one of its containers.
std::optional<std::string> container_pointer(const json::value& workload, std::string_view name);

/// Quoted for a shell if it needs that. Names come from snapshots too, which anyone may have
/// written.
std::string shell_word(std::string_view word);

/// "kubectl -n NS VERB kind/name", with each name as a `shell_word`.
std::string kubectl(std::string_view verb, const target& object);

/// Writes the summary, and the steps and checks that no rule has written.
void complete(finding& found);

} // namespace belay::kubernetes
