// Resolves a plugin entry to its library and its name.
#pragma once

#include "manifest/fragment.hpp"
#include "manifest/load.hpp"

namespace belay::manifest {

/// The NAME of each file in the folder that is called PREFIX NAME SUFFIX, in order.
std::vector<std::string> bundled_names(const std::filesystem::path& folder, std::string_view prefix,
                                       std::string_view suffix);

/// libNAME.so from the bundled folder, else the system's folders, else the user's. In that order,
/// nothing that a user installs can take the place of a guard.
result<std::filesystem::path> find_named_plugin(std::string_view name,
                                                const std::filesystem::path& bundled);

/// Whether it is the `by` of decisions that no plugin made.
bool is_reserved_name(std::string_view name);

class library_finder {
public:
    library_finder(std::filesystem::path bundled, const library_namer& name_of_library,
                   problem_list& problems)
        : bundled_(std::move(bundled)), name_of_library_(name_of_library), problems_(problems) {}

    /// Registers a file's entries before the files that it extends are merged. Asking a library for
    /// its name runs its code, so every pin and isolation in the chain must be known by then.
    void register_entries(const fragment& file, std::span<const std::string> mistakes);

    // These two return nothing only after reporting an error.
    std::optional<std::filesystem::path> library_of(const fragment& settings);
    std::optional<std::string> name_of(const fragment& settings);

private:
    result<std::string> ask_name(const fragment& settings);

    std::filesystem::path bundled_;
    const library_namer& name_of_library_;
    problem_list& problems_;
    std::vector<fragment> all_entries_; // Every entry of the chain, the parents' first.
    bool may_load_files_ = true;        // False if an error may have removed a pin or isolation.
};

} // namespace belay::manifest
