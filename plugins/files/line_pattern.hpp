// A regular expression that is matched line by line.
#pragma once

#include "support/result.hpp"

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace belay::files {

inline bool is_ascii(std::string_view text) {
    return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

/// Threads may share one.
class line_pattern {
public:
    /// The syntax is RE2's.
    static result<line_pattern> compile(const std::string& expression, bool ignore_case);

    /// Where the first match in the line begins.
    std::optional<std::size_t> find(std::string_view line) const;

    /// False if none of these lines matches. Much faster than calling `find` on each.
    bool may_match(std::string_view lines) const;

private:
    std::shared_ptr<const re2::RE2> expression_;

    /// In lower case. Every match holds one of them; empty if no such words are known.
    std::vector<std::string> keywords_;
};

} // namespace belay::files
