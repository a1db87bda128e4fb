#include "support/secrets/names.hpp"

#include "support/secrets/scanning.hpp"

#include "support/text/ascii.hpp"

#include <algorithm>
#include <string>

namespace belay::support::credentials {
namespace {

using support::lower_case;

struct ending {
    std::string_view letters;
    name_rating rating;
    bool is_own_word = false; ///< `db_pass`, but not `bypass`.
};

constexpr name_rating password{secrecy::always, "password"};
constexpr name_rating key{secrecy::always, "key"};
constexpr name_rating harmless{};

/// The first that fits counts.
constexpr auto endings = std::to_array<ending>({
    {"password", password},
    {"passwd", password},
    {"passphrase", password},
    {"requirepass", password},
    {"sshpass", password},
    {"bindpw", password},
    {"rootpw", password},
    {"psk", password, true},
    {"renderpass", harmless},
    {"pass", {secrecy::if_opaque, "password"}, true},
    {"pwd", {secrecy::if_opaque, "password"}, true},
    {"pw", {secrecy::if_opaque, "password"}, true},
    {"salt", {secrecy::if_opaque, "key"}, true},
    {"pullsecret", harmless},
    {"tlssecret", harmless},
    {"secret", {secrecy::always, "password"}},
    {"pagetoken", harmless},
    {"nexttoken", harmless},
    {"continuationtoken", harmless},
    {"publickeytoken", harmless},
    {"token", {secrecy::if_opaque, "token"}},
    {"apikey", key},
    {"accesskey", key},
    {"accountkey", key},
    {"secretkeybase", key},
    {"secretkey", key},
    {"privatekey", {secrecy::if_opaque, "key"}},
    {"signingkey", {secrecy::if_opaque, "key"}},
    {"encryptionkey", {secrecy::if_opaque, "key"}},
    {"masterkey", {secrecy::if_opaque, "key"}},
    {"licensekey", {secrecy::if_opaque, "key"}},
    {"presharedkey", {secrecy::if_opaque, "key"}},
    {"publickey", harmless},
    {"pubkey", harmless},
    {"cachekey", harmless},
    {"topologykey", harmless},
    {"keydata", {secrecy::if_random, "key"}},
    {"key", {secrecy::if_random, "key"}, true},
    {"auth", {secrecy::if_random, "token"}, true},
    {"authorization", {secrecy::if_random, "token"}},
    {"cookie", {secrecy::if_random, "token"}},
    {"dsn", {secrecy::if_random, "token"}, true},
    {"webhookurl", {secrecy::if_random, "token"}},
    {"creds", {secrecy::if_random, "token"}, true},
    {"keys", {secrecy::if_random, "key"}, true},
    {"dockerconfigjson", {secrecy::if_random, "token"}},
    {"credential", {secrecy::if_random, "token"}},
    {"credentials", {secrecy::if_random, "token"}},
});

/// Where in the name these last letters start, or npos.
std::size_t start_of_ending(std::string_view name, std::string_view letters) {
    std::size_t position = name.size();
    for (std::size_t left = letters.size(); left > 0;) {
        if (position == 0)
            return std::string_view::npos;
        const char next = name[--position];
        if (lower_case(next) == lower_case(letters[left - 1]))
            --left;
        else if (!is(chars::underscore | chars::hyphen, next))
            return std::string_view::npos;
    }
    return position;
}

/// As the last word of a name, these say that it holds something about a credential.
constexpr std::string_view descriptive_words =
    " age algorithm arn attempts bytes chars command count days dir enabled encoding endpoint env "
    "expiration expires expiry field file format header host id issuer label len length lifetime "
    "limit location max message method min mode model mount name names namespace param path "
    "pattern policy port prefix prompt provider ref regex region required rounds seconds selector "
    "size source store timeout ttl type uri url user username var variable version ";

/// These say which of several credentials it is, or in which form.
constexpr std::string_view qualifying_words =
    " admin b backup base ci dev development live local new old plain previous primary prod "
    "production qa raw readonly replica ro root rw secondary staging test v value ";

name_rating rate_ending(std::string_view name) {
    if (name.size() < 3 || name == "PWD" || name == "key" || name == "Key" || name == "keys")
        return {};
    const char last = lower_case(name.back());
    for (const ending& known : endings) {
        if (known.letters.back() != last)
            continue;
        const std::size_t start = start_of_ending(name, known.letters);
        if (start == std::string_view::npos)
            continue;
        const char before = at(name, start - 1);
        if (!known.is_own_word || !is(chars::letter, before) ||
            (is(chars::lower, before) && is(chars::upper, name[start])))
            return known.rating;
    }
    return {};
}

std::string_view without_trailing_non_letters(std::string_view name) {
    while (!name.empty() && !is(chars::letter, name.back()))
        name.remove_suffix(1);
    return name;
}

std::size_t start_of_last_word(std::string_view name) {
    std::size_t start = name.size();
    while (is(chars::lower, at(name, start - 1)))
        --start;
    if (start < name.size())
        return start - (is(chars::upper, at(name, start - 1)) ? 1 : 0);
    while (is(chars::upper, at(name, start - 1)))
        --start;
    return start;
}

/// For a name such as `DB_PASSWORD_PROD`. In code, only a known word may follow the sensitive one.
name_rating rate_before_suffix(std::string_view name, int words_left) {
    const std::size_t start = start_of_last_word(name);
    const std::string_view stem = without_trailing_non_letters(name.substr(0, start));
    if (stem.empty() || words_left == 0)
        return {};
    name_rating rating = rate_ending(stem);
    if (rating.secrecy == secrecy::none)
        rating = rate_before_suffix(stem, words_left - 1);
    if (rating.secrecy == secrecy::none || rating.secrecy == secrecy::if_random)
        return {};
    const std::string suffix = ' ' + lower_case(name.substr(start)) + ' ';
    if (contains(qualifying_words, suffix))
        return rating;
    if (contains(descriptive_words, suffix) || !is_upper_snake(name))
        return {};
    return {secrecy::if_mixed, rating.kind};
}

} // namespace

bool name_ends_with(std::string_view name, std::string_view letters) {
    return start_of_ending(name, letters) != std::string_view::npos;
}

name_rating rate_name(std::string_view name) {
    name = without_trailing_non_letters(name);
    // In Helm charts these name a Secret, or a key in one.
    if (name.starts_with("existingSecret") || name_ends_with(name, "existingsecret"))
        return {};
    const name_rating rating = rate_ending(name);
    return rating.secrecy != secrecy::none ? rating : rate_before_suffix(name, 2);
}

bool mentions_secret(std::string_view text) {
    const std::string lower = lower_case(text);
    const auto words = {"passw", "passphrase", "secret", "token", "key"};
    return std::ranges::any_of(words, [&](const char* word) { return contains(lower, word); });
}

} // namespace belay::support::credentials
