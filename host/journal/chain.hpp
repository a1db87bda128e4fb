// The hash chain. A stored line ends in `"prev":P,"hash":H}`, where H is the SHA-256 of the line
// without its `hash` member, and P is the H of the line before.
#pragma once

#include <belay/json.hpp>

#include <string>

namespace belay::journal {

/// What the next line continues from.
struct chain_end {
    std::int64_t next_seq = 0;
    std::string head; ///< Empty before the first line.

    static chain_end after(const json::object& last_event);
};

/// Adds `hash` to the text of a JSON object, and returns the hash.
std::string seal(std::string& line);

/// Whether the line's `hash` matches its content.
bool is_sealed(std::string_view line);

} // namespace belay::journal
