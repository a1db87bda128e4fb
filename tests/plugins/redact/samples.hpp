// Credentials that are made at run time, so that no file holds one.
#pragma once

#include "redact/redactor.hpp"
#include "tests/support/checks.hpp"

#include <algorithm>
#include <random>

namespace belay::test {

inline std::string random_text(std::size_t length, std::string_view extra = "") {
    static std::mt19937 random(7);
    const std::string alphabet =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789" + std::string(extra);
    std::string text(length, ' ');
    std::ranges::generate(text, [&] { return alphabet[random() % alphabet.size()]; });
    return text;
}

/// The lines of a made-up key, with its header and footer.
inline std::vector<std::string> key_file(std::size_t width = 64) {
    const std::string label = "PRIVATE KEY-----";
    std::vector<std::string> lines{"-----BEGIN " + label};
    for (int line = 0; line < 6; ++line)
        lines.push_back(random_text(width, "+/"));
    lines.insert(lines.end(), {random_text(22, "+/") + "==", "-----END " + label});
    return lines;
}

inline std::string masked(std::string_view text) {
    return redact::redactor().masked(text).value_or(std::string(text));
}

} // namespace belay::test
