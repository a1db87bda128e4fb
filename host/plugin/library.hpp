// A plugin's shared library. Once loaded it stays: one of its threads may still be running.
#pragma once

#include "support/result.hpp"

#include <belay/abi/plugin.h>
#include <belay/json.hpp>

#include <filesystem>

namespace belay::plugin {

/// The result of a plugin's `describe`.
struct description {
    std::string name;
    std::string version;
    std::string summary;
    json::object config_schema;
    bool makes_directory = false; ///< It makes its private folder itself, if it needs one.
};

result<description> read_description(std::string bytes);
std::string write_description(const description& described);

struct library {
    const belay_plugin_v1* functions = nullptr;
    plugin::description description;
};

/// With a `sha256`, no code of the file runs unless it has that hash. An `image` is loaded in
/// place of the file's present content. Loop thread only.
result<library> load_library(const std::filesystem::path& file, std::string_view sha256 = {},
                             std::string_view image = {});

} // namespace belay::plugin
