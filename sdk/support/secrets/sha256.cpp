#include "support/secrets/sha256.hpp"

// The calls that OpenSSL 3 prefers load its providers first, which adds a millisecond to each
// start.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include <boost/algorithm/hex.hpp>

#include <array>

namespace belay::support {

std::string sha256_hex(std::string_view bytes) {
    SHA256_CTX context;
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest;
    ::SHA256_Init(&context);
    ::SHA256_Update(&context, bytes.data(), bytes.size());
    ::SHA256_Final(digest.data(), &context);

    std::string hex(2 * digest.size(), '0');
    boost::algorithm::hex_lower(digest, hex.begin());
    return hex;
}

} // namespace belay::support
