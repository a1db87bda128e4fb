// Arguments that the modern revision mirrors into HTTP headers.
#pragma once

#include "support/result.hpp"

#include <belay/json.hpp>

#include <map>
#include <vector>

namespace belay::mcp {

using header_map = std::map<std::string, std::string>;

struct header_param {
    std::string name;
    std::vector<std::string> path; ///< The keys that lead to the argument.
};

/// The schema's `x-mcp-header` marks. Fails on one that the protocol forbids.
result<std::vector<header_param>> find_header_params(const json::object& schema);

/// An `Mcp-Param-` header for each marked argument that has a value.
header_map mirror_arguments(const std::vector<header_param>& params, const json::object& arguments);

/// The text as it is if a header can hold it, and else in the protocol's base64 form.
std::string header_value(std::string_view text);

} // namespace belay::mcp
