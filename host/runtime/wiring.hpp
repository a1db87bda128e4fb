// Validates a manifest against its plugins' config schemas, tools and hooks.
#pragma once

#include "gate/registry.hpp"
#include "manifest/manifest.hpp"
#include "sandbox/boundaries.hpp"

namespace belay::runtime {

/// A manifest entry and its plugin, which may have failed to start.
struct loaded_plugin {
    const manifest::plugin_entry* entry;
    std::unique_ptr<plugin::instance> instance;
    std::optional<plugin::listing> listing; ///< None until it has been created.
    std::string sha256;                     ///< Of its library. Empty if that is bundled.
};

/// The payload with which the entry's plugin is created. `config` is prepared.
json::object creation_settings(const manifest::plugin_entry& entry, json::object config,
                               const sandbox::boundaries& limits);

/// Each function adds a line to `problems` for each mistake, with its place in the manifest.
class wiring {
public:
    wiring(const manifest::manifest& described, std::vector<std::string>& problems)
        : manifest_(described), problems_(problems) {}

    void report(const std::string& pointer, std::string_view problem);

    /// The entry's config with its defaults filled in and its paths absolute, if it fits.
    std::optional<json::object> prepare_config(const manifest::plugin_entry& entry,
                                               const json::object& config_schema);

    /// Builds the registry. If a plugin failed to start, an unknown tool name may be one of its
    /// tools, so only likely typos are reported.
    gate::registry connect(std::span<const loaded_plugin> plugins);

private:
    void add_tools(gate::registry& offered, const loaded_plugin& loaded);
    std::set<std::string, std::less<>> match_tools(const manifest::plugin_entry& entry,
                                                   const std::vector<std::string>& names);
    void check_offer(const loaded_plugin& loaded, std::string_view name, const json::value& fields,
                     const std::vector<std::string>& own_names);
    void check_tool_name(const std::string& pointer, std::string_view name,
                         const std::vector<std::string>& names);

    const manifest::manifest& manifest_;
    std::vector<std::string>& problems_;
    std::map<std::string, std::string> tool_patterns_; // In the plugins' configs, by pointer.
    bool knows_all_tools_ = true;
};

} // namespace belay::runtime
