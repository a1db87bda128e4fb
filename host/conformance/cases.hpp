// The author's cases: the only tool calls that a run makes.
#pragma once

#include "support/result.hpp"

#include <belay/json.hpp>

#include <filesystem>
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

/// Parses JSON by a manifest's rules. An error message begins with `name`.
result<json::value> parse_written_json(std::string_view text, const std::filesystem::path& name);

result<std::vector<author_case>> read_cases(const std::filesystem::path& file);

/// What the case expects and the answer does not have, as "X is A, and the case expects B".
std::vector<std::string> unmet_expectations(const author_case& written, const json::object& answer);

} // namespace belay::conformance
