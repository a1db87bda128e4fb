// A site for tests that run a few bundled plugins against stored replies.
#pragma once

#include "tests/support/model_server.hpp"
#include "tests/support/site.hpp"

#include <fmt/core.h>

namespace belay::test {

struct plugin_site : site {
    void use_plugins(std::string_view plugins) {
        use_manifest(fmt::format(R"({{"version": 1, "plugins": [{}]}})", plugins));
    }

    std::vector<std::string> results_of(std::vector<json::object> replies) const {
        replies.push_back(says("done"));
        std::vector<std::string> contents;
        for (const json::object& event : run(replies).events("tool_result"))
            contents.emplace_back(text_field(event, "content"));
        return contents;
    }
};

inline const json::object read_a = calls("read_file", R"({"file_path": "a"})");
inline const json::object write_a = calls("write_file", R"({"file_path": "a", "content": "x\ny"})");

} // namespace belay::test
