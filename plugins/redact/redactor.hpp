// Replaces credentials with masks such as `[redacted:token]`, and detects such masks.
#pragma once

#include "source_files.hpp"

#include "support/result.hpp"
#include "support/secrets/credentials.hpp"

#include <belay/json.hpp>

#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace re2 {
class RE2;
}

namespace belay::redact {

/// It does not change once made, so any thread may use it.
class redactor {
public:
    /// Each of the operator's RE2 patterns masks its match, or its group named `secret`.
    static result<redactor> with_patterns(std::span<const std::string> patterns);

    /// The text with its credentials masked, also on the `known` lines, and with the same lines.
    /// Nothing if there is nothing to mask.
    std::optional<std::string> masked(std::string_view text, const secret_lines& known = {}) const;

    /// The same for the operator's patterns alone.
    std::optional<std::string> masked_by_patterns(std::string_view text) const;

    /// Applies the operator's patterns to every string in the value. True if any has changed.
    bool mask_by_patterns(json::value& value) const;

private:
    std::optional<std::string> masked_with(std::string_view text,
                                           support::secret_spans found) const;

    std::vector<std::shared_ptr<const re2::RE2>> patterns_;
};

/// The first mask, this plugin's or the host's, in any string of the value; or empty.
std::string_view find_mask(const json::value& value);

} // namespace belay::redact
