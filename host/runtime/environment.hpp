// The host's own environment.
#pragma once

#include <map>
#include <string>

namespace belay::runtime {

/// Removes a variable from the environment, so that no child inherits it, whoever starts it. A
/// manifest can still use it.
void withdraw_variable(const std::string& name);

/// Withdraws these secrets, their copies under other names, and every `*_API_KEY`. Returns all
/// secrets to mask, including those of earlier calls. Call it before any plugin is loaded.
std::map<std::string, std::string> withdraw_secrets(std::map<std::string, std::string> more);

} // namespace belay::runtime
