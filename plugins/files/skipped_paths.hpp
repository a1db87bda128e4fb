// What a search skipped, so that the model does not take "no matches" for a complete answer.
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

    /// Adds notices about unexpected skips, such as text files that were not searched in full.
    void report_unexpected(const scope& where, listing& lines, bool found_nothing) const;

    /// A sentence, with a leading space, on what every search skips. Empty if nothing was skipped.
    std::string describe_usual_skips() const;
};

} // namespace belay::files
