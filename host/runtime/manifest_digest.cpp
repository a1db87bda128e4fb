#include "runtime/manifest_digest.hpp"

#include "support/fs/regular_file.hpp"
#include "support/json/json_text.hpp"
#include "support/secrets/sha256.hpp"

namespace belay::runtime {

std::string digest_of(const manifest::manifest& described, const journal::secret_mask& secrets) {
    json::array parts;
    parts.emplace_back(described.system_prompt);
    parts.push_back(described.output_schema.value_or(nullptr));
    for (const manifest::plugin_entry& entry : described.plugins)
        parts.emplace_back(entry.config);
    for (const auto& [rated, action] : described.permissions.by_risk)
        parts.emplace_back(name_of(action));
    for (const std::filesystem::path& file : described.files)
        if (const auto text = support::read_regular_file(file, SIZE_MAX)) // A pipe is empty by now.
            parts.emplace_back(*text);
    json::value whole = std::move(parts);
    secrets.apply(whole);
    return support::sha256_hex(support::to_json_text(whole));
}

} // namespace belay::runtime
