// A site whose manifest allows every `bash` call, so that only the sandbox is in the way.
#pragma once

#include "support/json/json_text.hpp"
#include "tests/support/site.hpp"

#include <fmt/core.h>

namespace belay::test {

inline json::object listing(const char* key, const std::string& path) {
    json::object config;
    config[key].emplace_array().emplace_back(path);
    return config;
}

struct shell_site : site {
    shell_site() { configure({}); }

    /// With `as_read`, a guard rates every command `read`.
    void configure(const json::object& config, bool as_read = false) {
        json::array plugins = json::parse("[" + more_plugins + "]").as_array();
        plugins.emplace_back(json::object{{"use", "shell"}, {"config", config}});
        if (as_read)
            plugins.emplace_back(json::object{{"use", fixture_plugin("says_read")}});
        use_manifest(fmt::format(
            R"({{"version": 1, "workspace": "{}", "permissions": {{"unknown": "{}"}},
                 "plugins": {}}})",
            workspace, for_unknown, support::to_json_text(plugins)));
    }

    static std::string input(std::string_view command, double timeout_s = 120) {
        return support::to_json_text(json::object{{"command", command}, {"timeout_s", timeout_s}});
    }

    /// What the model is told.
    std::string bash(std::string_view command) const {
        return call("bash", input(command)).content();
    }

    bool has(std::string_view relative) const {
        return std::filesystem::exists(std::filesystem::symlink_status(path(relative)));
    }

    /// Runs in the workspace, without Belay. Gives the exit code.
    int outside(const std::string& script) const {
        return program({{"/bin/bash", "-ec", script}, path(workspace), env}).wait().exit_code;
    }

    std::string workspace = "workspace";
    std::string for_unknown = "allow";
    std::string more_plugins; ///< Manifest entries, with commas between them.
};

} // namespace belay::test
