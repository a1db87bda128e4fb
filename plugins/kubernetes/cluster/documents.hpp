// JSON and YAML text.
#pragma once

#include "support/result.hpp"

#include <belay/json.hpp>

#include <filesystem>

namespace belay::kubernetes {

/// Every document of a JSON or YAML file. A failure names the file, and quotes nothing from it.
result<json::array> read_documents(const std::filesystem::path& file, std::size_t max_bytes);

std::string to_yaml(const json::value& value);

} // namespace belay::kubernetes
