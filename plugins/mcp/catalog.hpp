// A server's tool list, as Belay offers it: under names that providers accept, each with a risk.
#pragma once

#include "header_params.hpp"

#include <belay/risk.hpp>

namespace belay::mcp {

struct catalog_rules {
    std::string server{};
    std::map<std::string, std::string> risks{}; ///< By a tool's own name or its full one.
    bool trust_annotations = false;
    bool mirrors_headers = false; ///< Whether `x-mcp-header` counts on this connection.
};

struct remote_tool {
    std::string own_name{};
    std::string full_name{};
    std::string description{};
    json::object input_schema{};
    belay::risk risk = risk::unknown;
    std::vector<header_param> header_params{};
};

struct catalog {
    std::vector<remote_tool> tools;
    std::vector<std::string> warnings; ///< One for each tool that is left out.
};

/// The names do not depend on the list's order. Fails if the rules rate a tool that is not listed.
result<catalog> make_catalog(const json::array& listed, const catalog_rules& rules);

} // namespace belay::mcp
