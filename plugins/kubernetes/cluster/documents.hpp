// JSON and YAML text.
#pragma once

#include "support/result.hpp"

#include <belay/json.hpp>

#include <filesystem>
#include <stop_token>

namespace belay::kubernetes {

struct yaml_options {
    /// A top-level `apiVersion` or first key that comes again starts a new document, as after `>>`.
    bool split_appended = false;
    std::stop_token stop{};
};

/// Every document of the text. A failure quotes nothing from it.
result<json::array> parse_yaml(std::string_view text, const yaml_options& options = {});

/// Every document of a JSON or YAML file. A failure names the file, and quotes nothing from it.
result<json::array> read_documents(const std::filesystem::path& file, std::size_t max_bytes);

std::string to_yaml(const json::value& value);

} // namespace belay::kubernetes
