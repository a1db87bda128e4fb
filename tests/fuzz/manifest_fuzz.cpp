// The input is a manifest, then ./parent.json, then values for --set, with a form feed between
// each two.
#include "manifest/load.hpp"
#include "manifest/source.hpp"
#include "tests/fuzz/fuzzing.hpp"

#include <fmt/core.h>

#include <fstream>
#include <set>

namespace belay::fuzz {
namespace {

namespace fs = std::filesystem;

/// Makes the working directory a new folder, with stand-ins for the bundled plugins.
manifest::bundle set_up() {
    const fs::path folder = make_scratch_folder();
    fs::current_path(folder);
    const fs::path source = BELAY_SOURCE_DIR;
    for (const fs::directory_entry& plugin : fs::directory_iterator(source / "plugins"))
        std::ofstream(fmt::format("lib{}.so", plugin.path().filename().native())).close();
    ::clearenv();
    ::setenv("TOKEN", "value", 1);
    return {source / "host/deployments", folder};
}

/// The fuzzer must not choose among this machine's files.
bool reads_elsewhere(std::string_view text) {
    std::vector<std::string> lines;
    manifest::problem_list problems(lines);
    const auto source = manifest::parse_source(text, "manifest.json", problems);
    const auto leaves = [&](std::string_view key) {
        const std::string_view path = text_field(source->fields(), key);
        return path.starts_with('/') || path.starts_with('~') || path.find("..") != path.npos;
    };
    return source &&
           (leaves("extends") || leaves("system_prompt_file") || leaves("output_schema_file"));
}

void check_sound(const manifest::manifest& loaded) {
    require(loaded.has_all_plugins, "no plugin is left out in silence");
    std::set<std::string> names;
    for (const manifest::plugin_entry& plugin : loaded.plugins) {
        require(names.insert(plugin.name).second, "names differ", plugin.name);
        require(plugin.library.is_absolute(), "paths are absolute", plugin.library.native());
        require(!plugin.timeout || plugin.timeout->count() > 0, "a timeout is positive");
    }
}

} // namespace

void check(std::string_view input) {
    static const manifest::bundle bundled = set_up();
    for (const char* file : {"manifest.json", "parent.json"}) {
        const std::string_view text = take_until(input, '\f');
        if (reads_elsewhere(text))
            return;
        fs::remove(file);
        std::ofstream(file) << text;
    }
    manifest::selection chosen{"manifest.json"};
    while (!input.empty())
        chosen.settings.emplace_back(take_until(input, '\f'));

    const manifest::library_namer by_file = [](const manifest::plugin_entry& entry) {
        return entry.library.stem().string();
    };
    std::vector<std::string> problems;
    const auto loaded = manifest::load(chosen, bundled, by_file, problems);
    require(loaded || !problems.empty(), "a refusal has a reason");
    if (problems.empty())
        check_sound(*loaded);
}

} // namespace belay::fuzz
