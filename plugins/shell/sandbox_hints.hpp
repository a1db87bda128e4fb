// Tells when the sandbox is the likely cause of a command's failure, and what to change.
#pragma once

#include "report.hpp"

namespace belay::shell {

std::vector<std::string> sandbox_hints(const command_state& run, bool failed,
                                       const settings& config);

} // namespace belay::shell
