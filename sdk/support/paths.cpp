#include "support/paths.hpp"

#include <climits>
#include <cstdlib>

namespace belay::support {
namespace {

namespace fs = std::filesystem;

/// Walks `path` from `position`. False once it has used up `links_left`, or has come to a place
/// whose name is too long to ask about, where a link would go unseen.
bool walk(fs::path& position, const fs::path& path, int& links_left) {
    for (const fs::path& part : path) {
        if (part == "..") {
            position = position.parent_path();
        } else if (!part.empty() && part != ".") {
            std::error_code no_link;
            const fs::path target = fs::read_symlink(position / part, no_link);
            if (no_link == std::errc::filename_too_long)
                return false;
            if (no_link) {
                position /= part;
                continue;
            }
            --links_left;
            if (links_left < 0 || !walk(position, target, links_left))
                return false;
        }
    }
    return true;
}

} // namespace

fs::path home_folder() {
    const char* home = std::getenv("HOME");
    return home ? home : "";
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
    fs::path position;
    int links_left = 40; // As in the kernel.
    if (!walk(position, path, links_left))
        return fail("{} has too many symbolic links or too long a name", path.native());
    return position;
}

bool is_within(const fs::path& path, const fs::path& folder) {
    const std::string_view inner = path.native();
    const std::string_view outer = folder.native();
    return inner.starts_with(outer) &&
           (inner.size() == outer.size() || outer.ends_with('/') || inner[outer.size()] == '/');
}

} // namespace belay::support
