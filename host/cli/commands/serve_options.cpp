#include "cli/commands/serve_options.hpp"

#include "cli/commands/journal/journal.hpp"
#include "frontends/http/access.hpp"
#include "process/descriptor_limit.hpp"
#include "support/fs/variable.hpp"
#include "support/text/text.hpp"

namespace belay::cli {

std::vector<option> serve_options::bounds() {
    return {{"--max-sessions", "N", "Sessions in flight (3000)", &max_sessions},
            {"--max-connections", "N", "Open connections; half may stream events (6000)",
             &max_connections},
            {"--max-children", "N", "Child processes of one plugin's calls (128)", &max_children},
            {"--max-body-bytes", "N", "The size of a request's body (1048576)", &max_body_bytes},
            {"--client-timeout", "SECONDS", "How long to wait for a slow client (30)",
             &client_timeout_s},
            {"--approval-timeout", "SECONDS", "When an unanswered approval is a denial (300)",
             &approval_timeout_s},
            {"--drain", "SECONDS", "How long sessions may go on after SIGTERM (25)", &drain_s}};
}

std::vector<option> serve_options::all() {
    std::vector<option> own{{"--listen", "HOST:PORT",
                             "Where to listen; port 0 is any free one (127.0.0.1:8080)", &listen},
                            store_option(store)};
    std::ranges::move(bounds(), std::back_inserter(own));
    return after(std::move(own));
}

result<void> serve_options::check_bounds() {
    constexpr double largest = 1e9;
    for (const option& bound : bounds()) {
        const auto* count = std::get_if<std::int64_t*>(&bound.target);
        const double value =
            count ? static_cast<double>(**count) : *std::get<double*>(bound.target);
        if (const bool fits = value > 0 && value <= largest; !fits)
            return fail("{} must be above 0, and at most {:.0f}", bound.names, largest);
    }
    return {};
}

std::optional<std::string> serve_options::claim_descriptors() {
    // A session needs three descriptors: its journal, its model's connection and perhaps a tool's.
    constexpr std::int64_t for_the_rest = 1024;
    const std::int64_t wanted = 3 * max_sessions + 3 * max_connections / 2 + for_the_rest;
    const auto granted = static_cast<std::int64_t>(
        process::raise_descriptor_limit(static_cast<std::size_t>(wanted)));
    if (granted >= wanted)
        return std::nullopt;
    for (std::int64_t* bound : {&max_sessions, &max_connections})
        *bound = std::max<std::int64_t>(*bound * granted / wanted, 1);
    return fmt::format("only {} of {} descriptors are available (ulimit -Hn), so the limits are {} "
                       "sessions and {} connections",
                       granted, wanted, max_sessions, max_connections);
}

result<std::string> read_server_token() {
    const std::string token(support::trim(support::variable("BELAY_TOKEN")));
    if (support::printable_line(token) != token)
        return fail("BELAY_TOKEN must be one line of text");
    if (!token.empty() && token.size() < frontends::min_token_bytes)
        return fail("BELAY_TOKEN is too short to be safe: it needs at least {} characters, such as "
                    "the output of `openssl rand -hex 32`",
                    frontends::min_token_bytes);
    return token;
}

} // namespace belay::cli
