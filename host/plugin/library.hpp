// A plugin's shared library. Once loaded it stays: one of its threads may still be running.
#pragma once

#include "support/result.hpp"

#include <belay/abi/plugin.h>
#include <belay/json.hpp>

#include <filesystem>

namespace belay::plugin {

struct library {
    const belay_plugin_v1* functions = nullptr;
    std::string name;
    std::string version;
    std::string description;
    json::object config_schema;
};

result<library> load_library(const std::filesystem::path& file);

} // namespace belay::plugin
