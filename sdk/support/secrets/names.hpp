// Rates how likely a setting or variable of a given name is to hold a secret.
#pragma once

#include <string_view>

namespace belay::support::credentials {

enum class secrecy {
    none,
    if_random, ///< `SESSION_KEY`, `auth`: only a value that looks like a generated one.
    if_mixed,  ///< `PASSWORD_EU`: only a value with both letters and digits, or a generated one.
    if_opaque, ///< `token`: any value but a word or a number, as a lexer's token would be.
    always,    ///< `password`, `client_secret`, `apiKey`.
};

struct name_rating {
    credentials::secrecy secrecy = secrecy::none;
    std::string_view kind;
};

/// Looks at the last words, in any case style: `password_file` and `secretName` hold no secret.
name_rating rate_name(std::string_view name);

/// Whether the text has a word such as "password" in it, in any case.
bool mentions_secret(std::string_view text);

/// Whether the name ends in these letters, whatever its case and its `_` and `-`.
bool name_ends_with(std::string_view name, std::string_view letters);

} // namespace belay::support::credentials
