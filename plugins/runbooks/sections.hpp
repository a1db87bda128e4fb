// Splits Markdown at its headings.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace belay::runbooks {

/// A longer section is split, so that a result always shows the part that matched.
inline constexpr std::size_t max_section_bytes = 2500;

struct section {
    std::string heading; ///< With those above it: "Disk full > Fix".
    std::string body;
    std::size_t line = 1;
};

std::vector<section> split_sections(std::string_view markdown);

} // namespace belay::runbooks
