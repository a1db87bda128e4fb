// The plugin entries, as each manifest of a chain and then `--set` change them.
#pragma once

#include "manifest/libraries.hpp"

namespace belay::manifest {

/// One `--set PLUGIN.KEY=VALUE`, with its variables replaced.
struct plugin_setting {
    std::string text;
    json::value value;
    origin where;
};

plugin_setting read_plugin_setting(const std::string& text,
                                   std::map<std::string, std::string>& secrets,
                                   problem_list& problems);

class plugin_list {
public:
    plugin_list(library_finder& libraries, problem_list& problems)
        : libraries_(libraries), problems_(problems) {}

    /// Applies the `plugins` of the next file. `mistakes` point to the keys that validation
    /// removed.
    void merge(const fragment& file, std::span<const std::string> mistakes);

    void set(const plugin_setting& given);

    /// Records that an error removed entries, so an unknown name may still be correct.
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

    void merge_entry(const std::string& name, const fragment& settings,
                     std::vector<placement>& placements);
    void place(std::vector<placement> waiting);
    void report_unknown(const origin& where, std::string_view name, std::string_view purpose);
    std::vector<entry>::iterator find(std::string_view name);

    library_finder& libraries_;
    problem_list& problems_;
    std::vector<entry> entries_;
    bool is_complete_ = true;
};

} // namespace belay::manifest
