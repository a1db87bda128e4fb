// The matching lines of one file.
#pragma once

#include "line_pattern.hpp"
#include "line_reader.hpp"

namespace belay::files {

struct found_line {
    std::size_t number = 0;
    std::string text; ///< Of a long line, the part around the match.
    bool is_match = false;
};

struct search_request {
    line_pattern pattern;
    std::size_t context = 0;     ///< Lines to give before and after each match.
    std::size_t max_matches = 0; ///< In one file.
    bool needs_utf8 = false; ///< The pattern has characters that other encodings spell differently.
};

struct file_matches {
    std::vector<found_line> lines;
    std::string_view caveat; ///< Why there may be more matches than these. Mostly empty.
};

/// Reads the reader's file. Fails as the reader does.
result<file_matches> search_file(line_reader& reader, const search_request& request);

} // namespace belay::files
