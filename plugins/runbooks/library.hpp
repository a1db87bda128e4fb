// A folder of runbooks, with an index that is updated when the files change.
#pragma once

#include "section_index.hpp"

#include "support/result.hpp"

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <stop_token>

namespace belay::runbooks {

struct search_result {
    std::vector<found_section> sections;
    std::vector<std::string> skipped; ///< "FILE: CAUSE" for each file not searched in full.
};

/// Threads may share one. Nothing is read before the first search.
class library {
public:
    library(std::filesystem::path folder, std::vector<std::filesystem::path> private_paths)
        : folder_(std::move(folder)), private_paths_(std::move(private_paths)) {}

    /// Searches the files as they are now.
    result<search_result> search(std::string_view query, std::size_t limit,
                                 const std::stop_token& stop);

private:
    struct known_file {
        std::string version; ///< Empty if the file must be read again.
        std::string problem;
    };

    result<void> refresh(const std::stop_token& stop);
    result<std::string> read(const std::filesystem::path& file) const;

    std::filesystem::path folder_;
    std::vector<std::filesystem::path> private_paths_;
    std::mutex mutex_;
    std::optional<section_index> index_;
    std::map<std::string, known_file> files_;
};

} // namespace belay::runbooks
