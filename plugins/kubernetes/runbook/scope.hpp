// The namespace and the objects that a question is about.
#pragma once

#include "cluster/target.hpp"
#include "runbook/question.hpp"

namespace belay::kubernetes {

struct scope {
    std::string ns{};       ///< Empty for all.
    bool is_stated = false; ///< The question gave the namespace or an object, and no default did.
    std::vector<target> objects{}; ///< Empty for the whole namespace. One may not exist.
    std::string unmatched{}; ///< A name in the question that no object has. `objects` are similar.
    bool is_follow_up = false;     ///< The question named nothing, so this is the last one's.
    bool is_about_metrics = false; ///< So `healthy` does not answer it.

    /// The objects as scan_namespace's `about` takes them.
    std::string about() const;

    json::object to_json() const;
    static scope from_json(const json::value& stored);
};

/// The objects in "KIND/NAME KIND/NAME"; none for "*".
std::vector<target> parse_about(std::string_view about, const std::string& ns);

/// Looks the question's names up. It reads only names, and does without what it cannot read.
/// `last_namespace` is tried first if the question gives none.
scope find_scope(cluster& source, question asked, const std::string& last_namespace);

target target_in(const json::value& fields);

/// "Deployment shop/web".
std::string display_name(const target& object);

} // namespace belay::kubernetes
