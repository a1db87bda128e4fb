// Which code a deployment runs, for `check` and the journal.
#pragma once

#include "runtime/wiring.hpp"

namespace belay::runtime {

std::string_view host_version();

/// Empty for a bundled plugin, and for a file that cannot be read.
std::string library_hash(const manifest::plugin_entry& entry);

/// `version`, `isolation`, `sandbox` and, unless the plugin is bundled, `sha256`.
json::object provenance_of(const loaded_plugin& loaded);

} // namespace belay::runtime
