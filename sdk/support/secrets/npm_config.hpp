// An .npmrc holds a project's settings, and only sometimes a credential.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace belay::support {

/// The file's text without its credentials. Nothing if it is absent or has none; a reference such
/// as `${NPM_TOKEN}` is not one.
std::optional<std::string> npm_config_without_credentials(const std::filesystem::path& file);

} // namespace belay::support
