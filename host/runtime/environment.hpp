// The host's own environment.
#pragma once

#include <map>
#include <string>

namespace belay::runtime {

/// Removes the secrets, their copies under other names, and every `*_API_KEY` from the environment,
/// so that no child inherits them, whoever starts it. Gives all that is to be masked.
/// Call it before any other thread runs.
std::map<std::string, std::string> withdraw_secrets(std::map<std::string, std::string> secrets);

} // namespace belay::runtime
