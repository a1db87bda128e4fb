// Which library a plugin entry stands for, and which name.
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

    /// Takes note of a file before those that it extends are merged. Asking a library for its name
    /// runs its code, so that has to heed every pin and isolation in the chain.
    void foresee(const fragment& file, std::span<const std::string> mistakes);

    // These two give nothing only after a mistake, which has been reported.
    std::optional<std::filesystem::path> library_of(const fragment& settings);
    std::optional<std::string> name_of(const fragment& settings);

private:
    result<std::string> ask_name(const fragment& settings);

    std::filesystem::path bundled_;
    const library_namer& name_of_library_;
    problem_list& problems_;
    std::vector<fragment> foreseen_; // Every entry of the chain, the parents' first.
    bool may_load_files_ = true; // Not if a mistake may have cost an entry its pin or isolation.
};

} // namespace belay::manifest
