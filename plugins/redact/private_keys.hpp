// Private keys, whole or in part, in whatever a tool has printed around their lines.
#pragma once

#include "finding.hpp"

namespace belay::redact {

inline constexpr std::string_view private_key_kind = "private-key";

/// Adds a finding for each line of key material. Headers, footers and line numbers stay.
void find_private_keys(std::string_view text, findings& found);

} // namespace belay::redact
