// A workspace with the file tools.
#pragma once

#include "tests/support/site.hpp"

#include <fmt/format.h>

namespace belay::test {

struct files_site : site {
    files_site() { use_plugins(R"({"use": "files"})"); }

    void use_plugins(std::string_view plugins) {
        use_manifest(fmt::format(
            R"({{"version": 1, "permissions": {{"write": "allow"}}, "plugins": [{}]}})", plugins));
    }

    std::filesystem::path put(const std::string& name, std::string_view text) const {
        return write("workspace/" + name, text);
    }

    void link(const std::string& name, const std::filesystem::path& target) const {
        std::filesystem::create_symlink(target, path("workspace/" + name));
    }

    std::string show(std::string_view file) const {
        return call("read_file", fmt::format(R"({{"file_path": "{}"}})", file)).content();
    }

    std::string grep(std::string_view input) const { return call("grep", input).content(); }
    std::string glob(std::string_view input) const { return call("glob", input).content(); }
};

} // namespace belay::test
