#include "frontends/http/access.hpp"

#include "support/secrets/sha256.hpp"
#include "support/text/ascii.hpp"
#include "support/text/text.hpp"

namespace belay::frontends {

// Only digests are compared, so timing reveals nothing about a token.
std::optional<manifest::token> identify(std::string_view authorization,
                                        const std::vector<manifest::token>& named,
                                        const std::string& own_sha256) {
    constexpr std::string_view scheme = "bearer ";
    if (support::lower_case(authorization.substr(0, scheme.size())) != scheme)
        return std::nullopt;
    const std::string_view given = support::trim(authorization.substr(scheme.size()));
    if (given.size() < min_token_bytes)
        return std::nullopt;
    const std::string sha256 = support::sha256_hex(given);
    if (const auto known = std::ranges::find(named, sha256, &manifest::token::sha256);
        known != named.end())
        return *known;
    if (sha256 == own_sha256)
        return manifest::token{"", sha256, {"alerts", "prompt", "read", "approve"}};
    return std::nullopt;
}

} // namespace belay::frontends
