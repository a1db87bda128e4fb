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

/// How much of a version the model knows. It may edit any, but replace only one that it knows
/// whole.
enum class knowledge {
    whole,
    partial,
    after_this_batch ///< It has asked to read all of it, and gets the result with its next turn.
};

/// A view of the session's state, so it survives a resume. Paths are resolved.
class read_history {
public:
    read_history(const scope& where, tool_call& call) : where_(where), call_(call) {}

    void record(const std::filesystem::path& file, const file_version& version,
                knowledge known = knowledge::whole);

    /// Fails if the model has seen another version of the file. The message does not name it.
    result<void> check_unchanged(const std::filesystem::path& file, std::string_view current) const;

    /// Whether the file was changed during the session, and the model has not read all of it since.
    bool has_unseen_change(const std::filesystem::path& file, std::string_view current) const;

private:
    std::string key_of(std::string_view version, knowledge known) const;
    const json::object& versions_of(const std::filesystem::path& file) const;

    const scope& where_;
    tool_call& call_;
};

} // namespace belay::files
