// A full-text index of Markdown sections, in memory.
#pragma once

#include "sections.hpp"

#include <memory>

struct sqlite3;

namespace belay::runbooks {

struct found_section {
    std::string file;
    section text;
};

/// For one thread at a time. A failure of SQLite is thrown.
class section_index {
public:
    section_index();

    /// Replaces all of the file's sections.
    void replace(const std::string& file, const std::vector<section>& sections);

    /// The best first.
    std::vector<found_section> search(std::string_view query, std::size_t limit) const;

private:
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

} // namespace belay::runbooks
