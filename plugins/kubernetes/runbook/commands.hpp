// What the commands of a runbook would change. Nothing here runs one.
#pragma once

#include "cluster/target.hpp"

#include <belay/risk.hpp>

namespace belay::kubernetes {

/// For code's own commands, and for a model's if no guard has rated them. Whatever is not plain
/// kubectl is `unknown`.
risk kubectl_risk(std::string_view command);

/// The objects that the command's kubectl calls name. Without `-n` they are in `default_ns`.
std::vector<target> objects_named_by(std::string_view command, const std::string& default_ns);

/// Why a model may not add this command as a step; empty if it may. It may read, change `allowed`
/// objects, and delete pods among them.
std::string objection_to_step(std::string_view command, risk rated,
                              const std::vector<target>& allowed, const std::string& default_ns);

} // namespace belay::kubernetes
