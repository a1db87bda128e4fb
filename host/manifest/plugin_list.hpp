// The plugin entries, as each manifest of a chain and then `--set` change them.
#pragma once

#include "manifest/fragment.hpp"
#include "manifest/load.hpp"

namespace belay::manifest {

/// The NAME of each file in the folder that is called PREFIX NAME SUFFIX, in order.
std::vector<std::string> bundled_names(const std::filesystem::path& folder, std::string_view prefix,
                                       std::string_view suffix);

class plugin_list {
public:
    plugin_list(std::filesystem::path bundled, const library_namer& name_of_library,
                problem_list& problems)
        : bundled_(std::move(bundled)), name_of_library_(name_of_library), problems_(problems) {}

    /// Takes note of a file before those that it extends are merged. Asking a library for its name
    /// runs its code, so that has to heed every pin and isolation in the chain.
    void foresee(const fragment& file, std::span<const std::string> mistakes);

    /// Applies the `plugins` of the next file. `mistakes` point to the keys that it has lost.
    void merge(const fragment& file, std::span<const std::string> mistakes);

    /// Applies one PLUGIN.KEY=VALUE.
    void set(std::string_view setting, std::map<std::string, std::string>& secrets);

    /// Says that entries are missing for a mistake, so that a name may be right and yet unknown.
    void mark_incomplete() { is_complete_ = false; }

    /// Fills in the manifest's plugins and their origins.
    void finish(manifest& loaded);

private:
    struct entry {
        std::string name;
        fragment settings;
    };
    struct placement {
        std::string name;
        std::string anchor;
        bool is_after;
        origin where;
    };

    std::optional<std::filesystem::path> library_of(const fragment& settings);
    std::optional<std::string> name_of(const fragment& settings);
    result<std::string> ask_name(const fragment& settings);
    void merge_entry(const std::string& name, const fragment& settings,
                     std::vector<placement>& placements);
    void place(std::vector<placement> waiting);
    void report_unknown(const origin& where, std::string_view name, std::string_view purpose);
    std::vector<entry>::iterator find(std::string_view name);

    std::filesystem::path bundled_;
    const library_namer& name_of_library_;
    problem_list& problems_;
    std::vector<entry> entries_;
    bool is_complete_ = true;
    std::vector<fragment> foreseen_; // Every entry of the chain, the parents' first.
    bool may_load_files_ = true; // Not if a mistake may have cost an entry its pin or isolation.
};

} // namespace belay::manifest
