#include "runtime/environment.hpp"

#include "manifest/variables.hpp"
#include "support/fs/variable.hpp"
#include "support/text/text.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <vector>

namespace belay::runtime {
namespace {

// A shorter value is a placeholder such as "ollama", or equals another variable's by chance.
constexpr std::size_t shortest_real_key = 8;

} // namespace

void withdraw_variable(const std::string& name) {
    char* const value = std::getenv(name.c_str());
    if (!value)
        return;
    manifest::withdrawn_variables()[name] = value;
    std::fill_n(value, std::strlen(value), '\0'); // /proc/PID/environ shows these very bytes.
    ::unsetenv(name.c_str());
}

std::map<std::string, std::string> withdraw_secrets(std::map<std::string, std::string> more) {
    static std::map<std::string, std::string> secrets;
    secrets.merge(more);
    // Added before the loop, so that copies of it under other names are recognized in any order.
    if (const auto token = support::trim(support::variable("BELAY_TOKEN"));
        token.size() >= shortest_real_key)
        secrets.emplace("BELAY_TOKEN", token);

    std::vector<std::string> withdrawn;
    for (char** entry = environ; *entry; ++entry) {
        char* const equals = std::strchr(*entry, '=');
        if (!equals)
            continue;
        const std::string name(*entry, equals);
        const std::string value(equals + 1);
        const bool looks_real = value.size() >= shortest_real_key;
        const bool is_copy = looks_real && std::ranges::any_of(secrets, [&](const auto& secret) {
                                 return secret.second == value;
                             });
        const bool is_credential =
            name.ends_with("_API_KEY") || name == "BELAY_TOKEN" ||
            (name == "BELAY_STORE" && value.find_first_of("@?") != value.npos);
        if (!secrets.contains(name) && !is_copy && !is_credential)
            continue;
        if (looks_real && !is_copy)
            secrets.emplace(name, value);
        withdrawn.push_back(name);
    }
    std::ranges::for_each(withdrawn, withdraw_variable);
    return secrets;
}

} // namespace belay::runtime
