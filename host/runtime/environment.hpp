// The host's own environment.
#pragma once

#include <map>
#include <string>

namespace belay::runtime {

/// Removes a variable from the environment, so that no child inherits it, whoever starts it. A
/// manifest can still use it.
void withdraw_variable(const std::string& name);

/// Withdraws these secrets, their copies under other names, and every `*_API_KEY`. Gives all that
/// is to be masked, that of earlier calls included. Call it before any plugin is loaded.
std::map<std::string, std::string> withdraw_secrets(std::map<std::string, std::string> more);

} // namespace belay::runtime
