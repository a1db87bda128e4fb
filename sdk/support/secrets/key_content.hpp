// Classifies base64 by its decoded content.
#pragma once

#include <string>
#include <string_view>

namespace belay::support::credentials {

/// Decodes up to `max_bytes`, and skips characters that are not base64.
std::string decode_base64(std::string_view text, std::size_t max_bytes);

/// The start of a PKCS #1, PKCS #8, PKCS #12, SEC 1 or OpenSSH private key.
bool starts_private_key(std::string_view bytes);

/// A part of a certificate, or the start of a public key or of a common kind of file.
bool is_known_public(std::string_view bytes);

bool is_text(std::string_view bytes);

} // namespace belay::support::credentials
