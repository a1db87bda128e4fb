#include "support/fs/paths.hpp"

#include "support/fs/variable.hpp"

#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>

namespace belay::support {
namespace {

namespace fs = std::filesystem;

/// Walks `path` from `position`. False if it runs out of `links_left`, or if the path grows too
/// long to check for links.
bool walk(std::string& position, std::string_view path, int& links_left) {
    if (path.starts_with('/'))
        position = "/";
    while (!path.empty()) {
        const std::string_view part = path.substr(0, path.find('/'));
        path.remove_prefix(std::min(part.size() + 1, path.size()));
        if (part == "..")
            position = fs::path(position).parent_path();
        if (part.empty() || part == "." || part == "..")
            continue;

        const std::size_t folder_size = position.size();
        position.append(position.empty() || position.ends_with('/') ? "" : "/").append(part);
        std::array<char, PATH_MAX> target;
        const ssize_t size = ::readlink(position.c_str(), target.data(), target.size());
        if (size < 0 && errno == ENAMETOOLONG)
            return false;
        if (size < 0)
            continue;
        position.resize(folder_size);
        --links_left;
        if (links_left < 0 || !walk(position, {target.data(), target.data() + size}, links_left))
            return false;
    }
    return true;
}

} // namespace

fs::path home_folder() {
    return variable("HOME");
}

fs::path absolute_path(std::string_view path, const fs::path& base) {
    const bool from_home = (path == "~" || path.starts_with("~/")) && home_folder().is_absolute();
    const fs::path whole = from_home ? home_folder().concat(path.substr(1)) : base / path;
    fs::path tidy;
    for (const fs::path& part : whole)
        if (!part.empty() && part != ".")
            tidy /= part;
    return tidy;
}

result<fs::path> resolve_path(const fs::path& path) {
    if (path.native().size() >= PATH_MAX)
        return fail("the path is longer than {} bytes", PATH_MAX - 1);
    if (path.native().find('\0') != std::string::npos)
        return fail("the path holds a NUL character");
    std::string position;
    int links_left = 40; // As in the kernel.
    if (!walk(position, path.native(), links_left))
        return fail("{} has too many symbolic links or too long a name", path.native());
    return fs::path(std::move(position));
}

bool is_within(const fs::path& path, const fs::path& folder) {
    const std::string_view inner = path.native();
    const std::string_view outer = folder.native();
    return inner.starts_with(outer) &&
           (inner.size() == outer.size() || outer.ends_with('/') || inner[outer.size()] == '/');
}

} // namespace belay::support
