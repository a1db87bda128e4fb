// Credentials that their name gives away: in settings, code, headers, options and query strings.
#pragma once

#include "finding.hpp"
#include "names.hpp"

#include <optional>

namespace belay::redact {

/// Is shown the words of one text, in order.
class named_secret_finder {
public:
    explicit named_secret_finder(std::string_view text) : text_(text) {}

    /// The credential that is given to the word from `begin` to `end`, if one is.
    std::optional<finding> after_word(std::size_t begin, std::size_t end);

private:
    name_rating rate(std::string_view word, std::size_t begin) const;
    std::optional<finding> after_scheme(std::size_t position, bool is_header) const;

    std::string_view text_;
    std::size_t judged_until_ = 0; // Keeps a long value from being read once for each word in it.

    // A list of variables has `name: DB_PASSWORD`, and then `value: …`.
    name_rating listed_;
    std::size_t listed_until_ = 0;
};

} // namespace belay::redact
