// Which version of each file the model has seen, so that a write cannot erase a later change.
#pragma once

#include "scope.hpp"

#include <belay/call.hpp>

namespace belay::files {

/// A hash of the content, or `no_file`.
using file_version = std::string;

inline constexpr std::string_view no_file = "absent";

file_version version_of_content(std::string_view content);

/// Empty for a file that cannot be read, or is too large to be written.
file_version version_on_disk(const std::filesystem::path& file);

/// A view of the session's state, so it survives a resume. Paths are resolved.
class read_history {
public:
    read_history(const scope& where, tool_call& call) : where_(where), call_(call) {}

    /// With `has_unseen_change`, the model may edit this version but not replace it.
    void record(const std::filesystem::path& file, const file_version& version,
                bool has_unseen_change = false);

    /// Fails if the model has seen another version of the file. The message does not name it.
    result<void> check_unchanged(const std::filesystem::path& file, std::string_view current) const;

    /// Whether the file was changed during the session, and the model has not read all of it since.
    bool has_unseen_change(const std::filesystem::path& file, std::string_view current) const;

private:
    const json::object& versions_of(const std::filesystem::path& file) const;

    const scope& where_;
    tool_call& call_;
};

} // namespace belay::files
