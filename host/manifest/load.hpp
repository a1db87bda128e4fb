// From `-m` and the overrides to a manifest.
#pragma once

#include "manifest/manifest.hpp"
#include "support/result.hpp"

#include <functional>

namespace belay::manifest {

/// The command line's options, as typed. Empty ones were not given.
struct selection {
    std::string manifest; ///< A file, or the name of a bundled deployment.
    std::string model;    ///< PROVIDER/NAME
    std::string base_url;
    std::string workspace;
    std::vector<std::string> settings; ///< PLUGIN.KEY=VALUE

    std::string stored_workspace; ///< A resumed session's, in place of the working directory.

    // For a manifest that guards another agent.
    std::string default_workspace; ///< In place of the working directory.
    std::map<std::string, std::string> foreign_tools;
};

/// Where the bundled parts are.
struct bundle {
    std::filesystem::path deployments; ///< NAME.json
    std::filesystem::path plugins;     ///< libNAME.so
};

/// The name that a plugin gives itself. The entry has only its library, pin and isolation.
using library_namer = std::function<result<std::string>(const plugin_entry&)>;

/// Gets every secret that the manifest names, before any library is asked for its name. The loader
/// reads no environment variable after that.
using secrets_reader = std::function<void(const std::map<std::string, std::string>&)>;

/// Adds a line to `problems` for each error, with its file, place and fix. Where possible it still
/// returns the manifest without the faulty parts, so that the caller can also find the errors that
/// need loaded plugins. Such a manifest must not be run.
std::optional<manifest> load(const selection& chosen, const bundle& bundled,
                             const library_namer& name_of_library,
                             std::vector<std::string>& problems,
                             const secrets_reader& on_secrets = {});

} // namespace belay::manifest
