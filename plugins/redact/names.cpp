#include "names.hpp"

#include "finding.hpp"

#include "support/text/ascii.hpp"

#include <algorithm>
#include <string>

namespace belay::redact {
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
    {"renderpass", harmless},
    {"pass", {secrecy::if_opaque, "password"}, true},
    {"pwd", {secrecy::if_opaque, "password"}, true},
    {"existingsecret", harmless},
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
    {"keydata", {secrecy::if_random, "key"}},
    {"key", {secrecy::if_random, "key"}, true},
    {"auth", {secrecy::if_random, "token"}, true},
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

} // namespace

bool name_ends_with(std::string_view name, std::string_view letters) {
    return start_of_ending(name, letters) != std::string_view::npos;
}

name_rating rate_name(std::string_view name) {
    while (!name.empty() && !is(chars::letter, name.back()))
        name.remove_suffix(1);
    if (name.size() < 3 || name == "PWD" || name == "key" || name == "Key")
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

bool mentions_secret(std::string_view text) {
    const std::string lower = lower_case(text);
    const auto words = {"passw", "passphrase", "secret", "token", "key"};
    return std::ranges::any_of(words, [&](const char* word) { return contains(lower, word); });
}

} // namespace belay::redact
