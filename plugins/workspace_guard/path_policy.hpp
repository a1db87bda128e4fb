// Which paths the tools may access, and the filtering of the others out of results.
#pragma once

#include "support/fs/glob.hpp"

#include <belay/json.hpp>

#include <filesystem>
#include <functional>

namespace belay::workspace_guard {

class path_policy {
public:
    /// The workspace and the allowed folders are resolved. Throws on a glob that cannot be used.
    path_policy(std::filesystem::path workspace, std::vector<std::filesystem::path> allowed,
                const std::vector<std::string>& denied);

    /// Why the path is off limits, if it is. Both forms are absolute.
    std::optional<std::string> denial_reason(const std::filesystem::path& given,
                                             const std::filesystem::path& resolved) const;

    /// The same for a path that is written from `base`.
    std::optional<std::string> denial_reason_from(std::string_view path,
                                                  const std::filesystem::path& base) const;

    /// The denied globs, as the text of a .gitignore file in the workspace.
    const std::string& denied_text() const { return denied_text_; }

private:
    std::filesystem::path workspace_;
    std::vector<std::filesystem::path> allowed_;
    std::string denied_text_;
    support::path_rules denied_;
};

/// The content without the lines about hidden paths, or nothing if none is hidden. `data` has
/// `paths`, and may have `remarks` and `if_empty`. Once a path is hidden, a line stays only if it
/// is a remark or plainly about a visible path, since an earlier hook may have changed the others.
std::optional<std::string> filter_listing(std::string_view content, const json::object& data,
                                          const std::function<bool(std::string_view)>& is_hidden);

} // namespace belay::workspace_guard
