// Finds credentials in text by their form, their name or their place, in linear time. Any thread.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace belay::support {

/// The bytes from `begin` up to `end`.
struct secret_span {
    std::size_t begin;
    std::size_t end;
    std::string_view kind; ///< A literal, which names the mask.
};

using secret_spans = std::vector<secret_span>;

/// In no order, and they may overlap.
secret_spans find_credentials(std::string_view text);

/// Only private keys, JWTs and tokens with an issuer's prefix, which no example or code resembles.
secret_spans find_issued_credentials(std::string_view text);

/// The text with each line of each span replaced by `mask`, or by `[redacted:KIND]` if that is
/// empty.
std::string apply_masks(std::string_view text, secret_spans spans, std::string_view mask = {});

inline std::string mask_credentials(std::string_view text, std::string_view mask = {}) {
    return apply_masks(text, find_credentials(text), mask);
}

/// Whether a variable, option, header or configuration key of this name may hold a credential.
bool is_credential_name(std::string_view name);

} // namespace belay::support
