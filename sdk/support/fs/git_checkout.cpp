#include "support/fs/git_checkout.hpp"

#include "support/fs/regular_file.hpp"
#include "support/text/text.hpp"

#include <climits>

namespace belay::support {
namespace {

namespace fs = std::filesystem;

/// The folder that a one-line file names after `label`, or else `otherwise`.
fs::path follow(const fs::path& file, std::string_view label, const fs::path& otherwise) {
    const auto text = read_regular_file(file, PATH_MAX);
    if (!text || !text->starts_with(label))
        return otherwise;
    return file.parent_path() / trim(std::string_view(*text).substr(label.size()));
}

} // namespace

std::optional<git_checkout> find_git_checkout(const fs::path& folder) {
    for (fs::path root = folder;; root = root.parent_path()) {
        if (std::error_code ignored; fs::exists(root / ".git", ignored)) {
            const fs::path own = follow(root / ".git", "gitdir:", root / ".git");
            return git_checkout{root, own, follow(own / "commondir", "", own)};
        }
        if (!root.has_relative_path())
            return std::nullopt;
    }
}

} // namespace belay::support
