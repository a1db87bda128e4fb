#include "support/secrets/npm_config.hpp"

#include "support/fs/regular_file.hpp"
#include "support/text/ascii.hpp"
#include "support/text/text.hpp"
#include "support/text/wildcard.hpp"

#include <algorithm>
#include <array>

namespace belay::support {
namespace {

constexpr std::size_t max_npm_config_bytes = std::size_t{1} << 20;

bool is_npm_variable(std::string_view value) {
    value = trim(value);
    if (fits(value, R"("*")"))
        value = value.substr(1, value.size() - 2);
    return value.starts_with("${") && value.find('}') == value.size() - 1;
}

/// Also in a comment.
bool sets_npm_credential(std::string_view line) {
    static constexpr std::array names{"*_auth", "*password", "*token", "*secret", "*key", "*otp"};
    const std::size_t equals = line.find('=');
    const std::string name = lower_case(trim(line.substr(0, equals)));
    return equals != std::string_view::npos && !is_npm_variable(line.substr(equals + 1)) &&
           std::ranges::any_of(names, [&](const char* pattern) { return fits(name, pattern); });
}

std::string without_url_user(std::string_view line) {
    const std::size_t scheme_end = line.find("://");
    if (scheme_end == std::string_view::npos)
        return std::string(line);
    const std::size_t host = scheme_end + 3;
    const std::size_t at = line.rfind('@');
    if (at == std::string_view::npos || at < host || line[at - 1] == '/') // A scope, in a path.
        return std::string(line);
    return std::string(line).erase(host, at + 1 - host);
}

} // namespace

std::optional<std::string> npm_config_without_credentials(const std::filesystem::path& file) {
    const auto text = read_regular_file(file, max_npm_config_bytes);
    if (std::error_code absent; !text)
        return exists(file, absent) ? std::optional(std::string()) : std::nullopt;
    std::string kept;
    bool has_credentials = false;
    for (const std::string_view line : split_lines(*text)) {
        const std::string shown = sets_npm_credential(line) ? "" : without_url_user(line);
        has_credentials |= shown != line;
        kept += shown + '\n';
    }
    return has_credentials ? std::optional(kept) : std::nullopt;
}

} // namespace belay::support
