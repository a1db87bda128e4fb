// A scratch folder with bundled parts, from which to load manifests.
#pragma once

#include "manifest/load.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"

#include <fmt/format.h>

#include <cstdlib>

namespace belay::test {

/// A fixture. The scratch folder is the working directory. A library's own name is its stem.
class deployment : public scratch_folder {
public:
    deployment() {
        for (const char* name : {"files", "shell", "guard", "truncate", "log"})
            write(fmt::format("plugins/lib{}.so", name), "");
        write("bundled/prompt.md", "\xEF\xBB\xBFOne.\r\nTwo.\r\n");
        write("bundled/coding.json", R"({
            "system_prompt_file": "prompt.md", "system_prompt_append": "Base.",
            "models": [{"provider": "ollama", "model": "small", "context_tokens": 8192}],
            "plugins": [{"use": "files", "tools": ["grep"]},
                        {"use": "guard", "config": {"deny": ["a"], "deep": {"x": 1, "y": 2}}},
                        {"use": "truncate"}],
            "permissions": {"write": "allow", "tools": {"grep": "ask"}},
            "output_schema": {"required": ["a"]}, "limits": {"max_steps": 7, "max_seconds": 9}})");
        std::filesystem::current_path(path());
        set_variable("OPENAI_API_KEY", "");
        set_variable("ANTHROPIC_API_KEY", "");
    }

    ~deployment() {
        std::filesystem::current_path(old_directory_);
        for (const std::string& name : variables_)
            ::unsetenv(name.c_str());
    }

    void set_variable(const std::string& name, const std::string& value) {
        ::setenv(name.c_str(), value.c_str(), 1);
        variables_.push_back(name);
    }

    /// The problems, one a line, with `text` as site/m.json.
    std::string problems(std::string_view text) {
        write("site/m.json", text);
        std::vector<std::string> lines;
        loaded = manifest::load(
            chosen, {path("bundled"), path("plugins")},
            [](const manifest::plugin_entry& entry) { return entry.library.stem().string(); },
            lines);
        return fmt::to_string(fmt::join(lines, "\n"));
    }

    manifest::manifest load(std::string_view text) {
        BOOST_TEST_REQUIRE(problems(text) == "");
        return *loaded;
    }

    manifest::selection chosen{.manifest = "site/m.json"};
    std::optional<manifest::manifest> loaded;

private:
    std::filesystem::path old_directory_ = std::filesystem::current_path();
    std::vector<std::string> variables_;
};

} // namespace belay::test
