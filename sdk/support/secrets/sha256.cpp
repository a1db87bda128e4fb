#include "support/secrets/sha256.hpp"

#include <boost/algorithm/hex.hpp>
#include <nettle/sha2.h> // Loading OpenSSL for this would add a millisecond to every start.

#include <array>

namespace belay::support {

std::string sha256_hex(std::string_view bytes) {
    sha256_ctx context;
    std::array<std::uint8_t, SHA256_DIGEST_SIZE> digest;
    ::sha256_init(&context);
    ::sha256_update(&context, bytes.size(), reinterpret_cast<const std::uint8_t*>(bytes.data()));
    ::sha256_digest(&context, digest.size(), digest.data());

    std::string hex(2 * digest.size(), '0');
    boost::algorithm::hex_lower(digest, hex.begin());
    return hex;
}

} // namespace belay::support
