// Finds credentials by their format.
#pragma once

#include "support/secrets/scanning.hpp"

#include <optional>

namespace belay::support::credentials {

inline constexpr std::size_t shortest_token = 15;

/// The JWT, or the token with an issuer's prefix, that starts with this whole word of the text.
std::optional<secret_span> find_token(std::string_view text, std::size_t begin, std::size_t end);

/// The password, key or webhook secret in the URL whose `://` ends at this position.
std::optional<secret_span> find_in_url(std::string_view text, std::size_t position);

} // namespace belay::support::credentials
