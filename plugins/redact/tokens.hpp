// Credentials that their own form gives away.
#pragma once

#include "finding.hpp"

#include <optional>

namespace belay::redact {

inline constexpr std::size_t shortest_token = 15;

/// The JWT, or the token with an issuer's prefix, that starts with this whole word of the text.
std::optional<finding> find_token(std::string_view text, std::size_t begin, std::size_t end);

/// The password, or the secret of a webhook, in the URL whose `://` ends at this position.
std::optional<finding> find_in_url(std::string_view text, std::size_t position);

/// The password, if the option here is curl's `-u user:password` or MySQL's `-ppassword`.
std::optional<finding> find_in_client_option(std::string_view text, std::size_t option);

} // namespace belay::redact
