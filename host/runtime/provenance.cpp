#include "runtime/provenance.hpp"

#include "runtime/installation.hpp"
#include "support/fs/regular_file.hpp"
#include "support/secrets/sha256.hpp"

#include <boost/algorithm/string/case_conv.hpp>

namespace belay::runtime {

std::string_view host_version() {
    return BELAY_VERSION;
}

std::string library_hash(const manifest::plugin_entry& entry) {
    static const std::filesystem::path bundled = own_bundle().plugins;
    if (entry.library.parent_path() == bundled)
        return {};
    if (!entry.sha256.empty()) // The loader enforces it.
        return boost::to_lower_copy(entry.sha256);
    const auto bytes = support::read_regular_file(entry.library, std::size_t{1} << 30);
    return bytes ? support::sha256_hex(*bytes) : "";
}

json::object provenance_of(const loaded_plugin& loaded) {
    const auto& isolation = loaded.entry->isolation;
    json::object fields{{"version", loaded.instance->description().version},
                        {"isolation", isolation ? "process" : "none"},
                        {"sandbox", nullptr}};
    if (isolation && isolation->sandbox)
        fields["sandbox"] = {{"writable", json::value_from(isolation->sandbox->writable)},
                             {"expose", json::value_from(isolation->sandbox->expose)},
                             {"network", isolation->sandbox->network}};
    if (!loaded.sha256.empty())
        fields["sha256"] = loaded.sha256;
    return fields;
}

} // namespace belay::runtime
