#include "settings.hpp"

#include "support/secrets/credentials.hpp"
#include "support/text/ascii.hpp"
#include "support/text/text.hpp"

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>

namespace belay::mcp {
namespace {

constexpr std::size_t shortest_secret = 6; // Masking "true" or "debug" would only garble the text.
constexpr std::size_t max_quoted_bytes = 4000;

// Time out before the host does, so that the error can quote the server's output.
constexpr std::chrono::seconds creation_time{30};
constexpr std::chrono::seconds time_to_report{3};

bool is_set_by_protocol(const std::string& header) {
    const std::string name = support::lower_case(header);
    return name == "accept" || name == "content-type" || name == "last-event-id" ||
           name.starts_with("mcp-");
}

} // namespace

std::string settings::masked(std::string text, bool only_credentials) const {
    std::vector<std::pair<std::string_view, std::string_view>> secrets;
    secrets.reserve(process.env.size() + 2 * headers.size());
    for (const auto& [name, value] : process.env)
        secrets.emplace_back(value, name);
    for (const auto& [name, value] : headers) {
        const std::string_view whole = support::trim(value);
        secrets.emplace_back(whole, name);
        secrets.emplace_back(whole.substr(whole.rfind(' ') + 1), name); // Without "Bearer".
    }
    if (only_credentials)
        std::erase_if(secrets,
                      [](const auto& one) { return !support::is_credential_name(one.second); });
    std::ranges::sort(secrets, std::greater(), [](const auto& one) { return one.first.size(); });

    for (const auto& [value, name] : secrets) {
        if (value.size() < shortest_secret)
            break;
        boost::replace_all(text, value, fmt::format("[{}]", name));
    }
    return text;
}

std::string settings::quoted(std::string text) const {
    return support::shorten(masked(std::move(text)), max_quoted_bytes);
}

result<settings> read_settings(const json::object& config,
                               std::optional<std::chrono::milliseconds> entry_timeout) {
    using seconds = std::chrono::duration<double>;
    const seconds longest =
        std::max<seconds>(entry_timeout.value_or(creation_time), creation_time) - time_to_report;
    const seconds startup(field_or(config, "startup_timeout_s", longest.count()));
    settings read{.process = {.command = field_or<std::vector<std::string>>(config, "command"),
                              .directory = field_or<std::string>(config, "directory"),
                              .env = field_or<std::map<std::string, std::string>>(config, "env")},
                  .url = field_or<std::string>(config, "url"),
                  .headers = field_or<header_map>(config, "headers"),
                  .probe = field_or(config, "probe", true),
                  .startup_timeout = std::chrono::ceil<std::chrono::milliseconds>(startup)};
    if (read.url.empty() == read.process.command.empty())
        return fail("give either `command`, to start a server, or `url`, to reach one");
    if (read.url.empty() && !read.headers.empty())
        return fail("`headers` goes with `url`; a `command` takes `env`");
    if (!read.url.empty() && !read.process.env.empty())
        return fail("`env` goes with `command`; a `url` takes `headers`");
    for (const auto& [name, value] : read.headers)
        if (is_set_by_protocol(name))
            return fail("the protocol sets the header {}: leave it out of `headers`", name);
    return read;
}

} // namespace belay::mcp
