// Private keys, whole or in part, in whatever a tool has printed around their lines.
#pragma once

#include "support/secrets/scanning.hpp"

namespace belay::support::credentials {

inline constexpr std::string_view private_key_kind = "private-key";

/// Adds a finding for each line of key material. Headers, footers and line numbers stay.
void find_private_keys(std::string_view text, secret_spans& found);

} // namespace belay::support::credentials
