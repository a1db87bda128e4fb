#include "support/secrets/tokens.hpp"

#include "support/secrets/values.hpp"

#include <algorithm>

namespace belay::support::credentials {
namespace {

struct token_form {
    std::string_view prefix;
    std::size_t min_length; ///< Characters after the prefix.
    unsigned alphabet = chars::word;
};

constexpr unsigned dotted = chars::word | chars::dot;
constexpr unsigned capitals = chars::upper | chars::digit;

// clang-format off
constexpr auto token_forms = std::to_array<token_form>({
    {"AKIA", 16, capitals}, {"ASIA", 16, capitals},                                  // AWS
    {"AIza", 35}, {"ya29.", 20, dotted}, {"GOCSPX-", 20},                            // Google
    {"ghp_", 30}, {"gho_", 30}, {"ghu_", 30}, {"ghs_", 30}, {"ghr_", 30},            // GitHub
    {"github_pat_", 30},
    {"glpat-", 20, dotted}, {"glrt-", 20, dotted}, {"gldt-", 20}, {"glptt-", 20},    // GitLab
    {"xoxb-", 10}, {"xoxp-", 10}, {"xoxa-", 10}, {"xoxr-", 10}, {"xoxs-", 10},       // Slack
    {"xapp-", 20},
    {"sk-", 20},                                                        // OpenAI and Anthropic
    {"sk_live_", 16}, {"sk_test_", 16}, {"rk_live_", 16}, {"whsec_", 24},            // Stripe
    {"hf_", 30, chars::alphanumeric}, {"gsk_", 40}, {"xai-", 40}, // Hugging Face, Groq and xAI
    {"npm_", 36, chars::alphanumeric}, {"pypi-AgE", 40}, {"dckr_pat_", 20},          // Registries
    {"hvs.", 24}, {"hvb.", 24},                                                      // Vault
    {"dop_v1_", 40}, {"doo_v1_", 40},                                                // DigitalOcean
    {"glsa_", 32}, {"glc_", 32, chars::base64 | chars::equals},                      // Grafana
    {"SG.", 60, dotted}, {"shpat_", 32}, {"tskey-", 20},      // SendGrid, Shopify and Tailscale
    {"AGE-SECRET-KEY-1", 50, capitals},
});
// clang-format on

constexpr auto first_letters = [] {
    std::array<bool, 256> is_first{};
    for (const token_form& form : token_forms)
        is_first[static_cast<unsigned char>(form.prefix.front())] = true;
    return is_first;
}();

/// Tells a token's body from a name such as `sk-learn-compatible-estimator`, and from `xxxx`.
bool is_token_body(std::string_view body) {
    if (body.find_first_not_of("xX_-.") == std::string_view::npos)
        return false;
    std::size_t longest_part = 0;
    for (std::size_t position = 0; position < body.size();) {
        const std::size_t end = skip(chars::alphanumeric, body, position);
        longest_part = std::max(longest_part, end - position);
        position = end + 1;
    }
    return longest_part >= 16 || looks_random(body) || count(chars::digit, body) >= 8;
}

std::optional<secret_span> find_jwt(std::string_view text, std::size_t begin, std::size_t end) {
    std::size_t parts = 1;
    for (; parts < 5 && at(text, end) == '.'; ++parts) {
        // An encrypted one may have an empty second part, and an unsigned one has no third.
        const std::size_t next = skip(chars::word, text, end + 1);
        if (next == end + 1 && (parts > 1 || at(text, next) != '.'))
            break;
        end = next;
    }
    return parts > 1 && end - begin >= 30 ? std::optional(secret_span{begin, end, "jwt"})
                                          : std::nullopt;
}

std::optional<secret_span> find_webhook(std::string_view text, std::size_t position) {
    for (const std::string_view start :
         {"hooks.slack.com/services/", "hooks.slack.com/workflows/", "hooks.slack.com/triggers/",
          "discord.com/api/webhooks/"}) {
        if (!text.substr(position).starts_with(start))
            continue;
        const std::size_t begin = position + start.size();
        const std::size_t end = skip(chars::word | chars::slash, text, begin);
        if (end - begin >= 32)
            return secret_span{begin, end, "token"};
    }
    return std::nullopt;
}

} // namespace

std::optional<secret_span> find_token(std::string_view text, std::size_t begin, std::size_t end) {
    const std::string_view rest = text.substr(begin);
    if (rest.starts_with("eyJ"))
        return find_jwt(text, begin, end);
    if (!first_letters[static_cast<unsigned char>(at(rest, 0))])
        return std::nullopt;
    for (const token_form& form : token_forms) {
        if (rest.front() != form.prefix.front() || !rest.starts_with(form.prefix))
            continue;
        const std::size_t body = begin + form.prefix.size();
        // The first characters decide, so a long text that is not a token is not scanned twice.
        const std::size_t seen = skip(form.alphabet, text.substr(0, body + 128), body);
        if (seen - body < form.min_length || !is_token_body(text.substr(body, seen - body)))
            continue;
        std::size_t last = skip(form.alphabet, text, seen);
        while (text[last - 1] == '.')
            --last;
        if (!is(chars::base64 & ~chars::slash, at(text, last)))
            return secret_span{begin, last, "token"};
    }
    return std::nullopt;
}

std::optional<secret_span> find_in_url(std::string_view text, std::size_t position) {
    std::size_t colon = position;
    while (!ends_argument(at(text, colon)) && !is_among(":/?#[", text[colon]))
        ++colon;
    // A Sentry DSN or a git remote has a key in the place of the user.
    const std::size_t user_end = skip(chars::alphanumeric, text, position);
    const std::string_view user = text.substr(position, user_end - position);
    if (at(text, user_end) == '@' && user.size() >= 16 && count(chars::digit, user) >= 3)
        return secret_span{position, user_end, "token"};
    if (at(text, colon) != ':')
        return find_webhook(text, position);

    // Passwords often have an unescaped `/` or `@`. If only digits follow the colon, it is a port
    // and a path instead.
    const std::size_t begin = colon + 1;
    if (const std::size_t port_end = skip(chars::digit, text, begin);
        is_among("/?,", at(text, port_end)))
        return std::nullopt;
    std::size_t end = begin;
    bool has_host = false;
    for (std::size_t next = begin; !ends_argument(at(text, next)); ++next) {
        const char here = text[next];
        if (here == '@' && (end == begin || text[next - 1] != '/')) {
            end = next;
            has_host = false;
        }
        has_host = has_host || (end > begin && is_among(".:", here));
        if ((has_host && is_among("/?,", here)) || (here == ':' && at(text, next + 1) == '/'))
            break;
    }
    const std::string_view password = text.substr(begin, end - begin);
    if (is_placeholder(password) || text.substr(end).starts_with("@sha256:"))
        return std::nullopt;
    return secret_span{begin, end, "password"};
}

} // namespace belay::support::credentials
