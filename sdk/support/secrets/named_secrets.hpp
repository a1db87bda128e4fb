// Finds credentials by their name: in settings, code, headers, options and query strings.
#pragma once

#include "support/secrets/assignment.hpp"
#include "support/secrets/names.hpp"

#include <optional>

namespace belay::support::credentials {

/// Takes the words of one text in order, and adds what it finds to `spans`.
class named_secret_finder {
public:
    named_secret_finder(std::string_view text, secret_spans& spans) : text_(text), spans_(spans) {}

    /// Looks for a credential that is assigned to the word from `begin` to `end`.
    void after_word(std::size_t begin, std::size_t end);

private:
    name_rating rate(std::string_view word, std::size_t begin) const;
    void after_scheme(std::size_t position, bool is_header);
    void after_reference(std::size_t begin, name_rating outer);
    void judge(assignment& found, name_rating rating);
    void judge_element_text(std::string_view name, std::size_t begin);

    std::string_view text_;
    secret_spans& spans_;
    std::size_t scanned_until_ = 0; // Keeps a long value from being read once for each word in it.

    // A list of variables has `name: DB_PASSWORD`, and then `value: …`.
    name_rating pending_rating_;
    std::size_t pending_until_ = 0;
};

} // namespace belay::support::credentials
