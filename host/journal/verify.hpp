// Reads a journal's events, and verifies its hash chain.
#pragma once

#include "support/result.hpp"

#include <belay/json.hpp>

#include <filesystem>
#include <vector>

namespace belay::journal {

struct damage {
    /// `edited`, `inserted`, `reordered`, `dropped`, `torn`, `empty` or `cut`.
    std::string_view kind;

    /// Counted from 1, as an editor does. For dropped lines, the one that is now in their place.
    std::size_t line = 0;
    std::string message; ///< Names the line.

    /// True for what a crash leaves, or a live journal in the middle of a write.
    bool is_unfinished_write() const { return kind == "torn" || kind == "empty"; }
};

struct contents {
    std::vector<json::object> events;    ///< Every line that is JSON, in the file's order.
    std::vector<journal::damage> damage; ///< In the order of the lines.
    std::size_t lines = 0;

    /// The last line's hash.
    std::string_view head() const {
        return events.empty() ? "" : text_field(events.back(), "hash");
    }
};

contents examine(std::string_view text);

/// The same for a file. A line that another process is still writing is left out.
result<contents> examine_file(const std::filesystem::path& file);

/// How many events follow the one with this hash. If none has it, that is added to the damage.
std::size_t check_head(contents& found, std::string_view kept_head);

} // namespace belay::journal
