// What a search did not look at, so that its silence is not taken for an answer.
#pragma once

#include "scope.hpp"

#include <map>

namespace belay::files {

struct skipped_paths {
    std::size_t ignored = 0; ///< A folder counts as one.
    std::size_t binary = 0;
    std::size_t links = 0;
    std::size_t unreadable = 0;

    /// Text files that were not searched in full, each with a line that says why.
    std::map<std::string, std::string> text_files{};

    /// Adds the lines about what nobody would expect a search to skip.
    void report_surprises(const scope& where, listing& lines, bool found_nothing) const;

    /// A sentence, after a space, on what every search skips. Empty if there was none of that.
    std::string describe_usual() const;
};

} // namespace belay::files
