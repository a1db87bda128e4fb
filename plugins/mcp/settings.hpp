// How to reach one server.
#pragma once

#include "header_params.hpp"

#include <belay/process.hpp>

namespace belay::mcp {

struct settings {
    process_options process{}; ///< Its command is empty if there is a `url`.
    std::string url{};
    header_map headers{};
    bool probe = true;
    std::chrono::milliseconds startup_timeout{};

    /// The text without the values of `headers` and `env`, which servers quote in their errors.
    /// With `only_credentials`, a value stays unless it is named like a credential.
    std::string masked(std::string text, bool only_credentials = false) const;

    /// The same, at a length that suits a message.
    std::string quoted(std::string text) const;
};

/// Takes a config that fits the schema, and the entry's `timeout_s`.
result<settings> read_settings(const json::object& config,
                               std::optional<std::chrono::milliseconds> entry_timeout);

} // namespace belay::mcp
