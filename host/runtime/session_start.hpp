// The fields of a `session_start` event.
#pragma once

#include "journal/reader.hpp"
#include "runtime/deployment.hpp"
#include "runtime/provenance.hpp"

namespace belay::runtime {

/// `journal` is empty if nothing is stored.
inline json::object describe_start(const deployment& deployed, const std::string& journal,
                                   bool resumed, const std::vector<std::string>& tools) {
    json::array plugins;
    json::object provenance;
    for (const loaded_plugin& loaded : deployed.plugins()) {
        plugins.emplace_back(loaded.entry->name);
        provenance[loaded.entry->name] = provenance_of(loaded);
    }
    return {{"format", journal::format},
            {"journal", journal.empty() ? json::value() : json::value(journal)},
            {"manifest", deployed.manifest().files.front().native()},
            {"manifest_digest", deployed.manifest_digest()},
            {"workspace", deployed.manifest().workspace.native()},
            {"resumed", resumed},
            {"tools", json::value_from(tools)},
            {"plugins", std::move(plugins)},
            {"host_version", host_version()},
            {"provenance", std::move(provenance)}};
}

} // namespace belay::runtime
