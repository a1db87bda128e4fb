// A tool's input, validated against its schema.
#pragma once

#include "schema/validator.hpp"

#include <filesystem>

namespace belay::gate {

struct marked_path {
    std::filesystem::path path;
    std::filesystem::path resolved;
};

struct checked_input {
    json::object fields; ///< Paths are absolute.
    std::vector<marked_path> paths;
};

/// Validates the input, fills in its defaults, and makes each `"format": "path"` in it absolute.
/// A failure says what to correct.
result<checked_input> check_input(const schema::validator& schema, json::value input,
                                  const std::filesystem::path& workspace);

} // namespace belay::gate
