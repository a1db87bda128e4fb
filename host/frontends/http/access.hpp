// Who sent a request, and what they may do. No I/O.
#pragma once

#include "manifest/manifest.hpp"

namespace belay::frontends {

inline constexpr std::size_t min_token_bytes = 16;

/// The token in an Authorization header: one of the manifest's, or else the server's own, which
/// has every role and no name. `own_sha256` is empty if the server has none.
std::optional<manifest::token> identify(std::string_view authorization,
                                        const std::vector<manifest::token>& named,
                                        const std::string& own_sha256);

} // namespace belay::frontends
