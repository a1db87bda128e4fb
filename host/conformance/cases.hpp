// The author's cases: the only tool calls that a run makes.
#pragma once

#include "support/result.hpp"

#include <belay/json.hpp>

#include <map>
#include <vector>

namespace belay::conformance {

struct author_case {
    std::string label; ///< "case 2 (NAME)"
    std::string tool;  ///< Empty for a hook.
    std::string hook;
    json::object fields; ///< The tool's input, or overrides for a synthetic event.
    std::map<std::string, std::string> files;
    json::object expect;
    std::string contains;
};

/// The start of a value, for a message.
std::string shown(const json::value& value);

/// JSON as people write it: comments, trailing commas and a BOM are fine.
result<json::value> parse_written_json(std::string_view text);

result<std::vector<author_case>> parse_cases(std::string_view text);

/// What the case expects and the answer does not have, as "X is A, and the case expects B".
std::vector<std::string> unmet_expectations(const author_case& written, const json::object& answer);

} // namespace belay::conformance
