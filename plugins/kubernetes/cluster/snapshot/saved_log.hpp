// A container's log in a snapshot.
#pragma once

#include "cluster/cluster.hpp"

#include <filesystem>

namespace belay::kubernetes {

/// A file that is read when it is asked for, or the text of one that came in an archive or a
/// stream.
struct saved_log {
    std::filesystem::path file{};
    std::string text{};
    bool truncated = false; ///< The start of `text` is gone.

    /// Keeps as much of the end as a search can look at.
    static saved_log from_text(std::string_view text);

    /// Fails as `withheld`, with no message, if this does not hold the container's log. A text with
    /// no markers counts only if `is_own`.
    reading<std::string> read(const log_query& query, bool is_own, instant now) const;
};

} // namespace belay::kubernetes
