// From the text of one file to a checked fragment.
#pragma once

#include "manifest/fragment.hpp"

namespace belay::manifest {

/// Parses JSON that a person wrote, with comments and trailing commas, and reports repeated keys.
std::optional<fragment> parse_json_source(std::string_view bytes, const std::filesystem::path& file,
                                          problem_list& problems);

/// The same, for a file that must hold an object.
std::optional<fragment> parse_source(std::string_view bytes, const std::filesystem::path& file,
                                     problem_list& problems);

/// Checks a manifest file against manifest.schema.json, and removes the keys that do not fit, so
/// that the rest can be read without checks. An entry of `models` or `plugins` may still be no
/// object, or lack its required keys. Gives the pointers to the mistakes, or nothing if there were
/// too many to find them all.
std::optional<std::vector<std::string>> remove_mistakes(fragment& source, problem_list& problems);

} // namespace belay::manifest
