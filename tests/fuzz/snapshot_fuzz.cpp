// The input is an archive, or the files of a snapshot with a form feed between each two. A file's
// first line is its path.
#include "kubernetes/cluster/snapshot.hpp"
#include "kubernetes/cluster/snapshot/archive.hpp"
#include "kubernetes/engine/options.hpp"
#include "kubernetes/tools/tools.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"
#include "tests/fuzz/fuzzing.hpp"
#include "tests/plugins/kubernetes/write_archive.hpp"

#include <re2/re2.h>

#include <fstream>

namespace belay::fuzz {
namespace {

namespace fs = std::filesystem;
using namespace kubernetes;
using saved_files = std::map<fs::path, std::string_view>;

/// Leaves out a path that could lead out of the folder, and an archive, which only a folder opens.
saved_files files_in(std::string_view input) {
    static const RE2 inside(R"((?:\.?\w[\w.-]{0,99}/){0,9}\.?\w[\w.-]{0,99})");
    saved_files files;
    while (!input.empty()) {
        std::string_view text = take_until(input, '\f');
        const std::string name(take_until(text, '\n'));
        if (RE2::FullMatch(name, inside) && !is_archive(text))
            files.emplace(name, text);
    }
    return files;
}

/// False if a path is both a file and a folder.
bool write_folder(const fs::path& folder, const saved_files& files) {
    return std::ranges::all_of(files, [&](const auto& file) {
        std::error_code ignored;
        fs::create_directories((folder / file.first).parent_path(), ignored);
        return (std::ofstream(folder / file.first) << file.second).good();
    });
}

/// Every tool that reads, on the first object of each kind.
std::string read_objects(snapshot& saved) {
    static const std::vector<read_tool> tools = read_tools();
    std::string shown;
    std::vector<resource_type> types = *saved.custom_types();
    types.insert(types.end(), built_in_types().begin(), built_in_types().end());
    for (const resource_type& type : types) {
        const auto first = saved.list({.type = type, .limit = 1});
        if (!first || first->items.empty())
            continue;
        const json::value subject{{"kind", type.kind},
                                  {"namespace", text_at(first->items[0], "metadata.namespace")},
                                  {"name", name_of(first->items[0])}};
        for (const read_tool& tool : tools)
            if (const auto text = tool.run(saved, subject))
                shown += *text;
    }
    return shown;
}

/// The scan's report, or nothing if the snapshot is refused.
std::string diagnose(const fs::path& root, bool with_read_tools) {
    static const read_tool scan = diagnosis_tools({}).front();
    const auto loaded = snapshot::load(root);
    if (!loaded) {
        const std::string& reason = loaded.error().message;
        require(reason == support::printable_line(reason), "a refusal is printable", reason);
        return {};
    }
    if (with_read_tools) {
        const std::string shown = read_objects(**loaded);
        require(shown == support::valid_utf8(shown), "the tools show UTF-8", shown);
    }
    const auto report = scan.run(**loaded, {{"all_namespaces", true}});
    if (!report)
        return report.error().message;
    require(support::parse_json(*report).has_value(), "a scan's report is JSON", *report);
    return *report;
}

} // namespace

void check(std::string_view input) {
    static const fs::path scratch = make_scratch_folder();
    // A log's path may use the folder's name, so the two have the same.
    const fs::path folder = scratch / "loose/saved";
    const fs::path tar = scratch / "saved/all.tar";
    fs::create_directories(tar.parent_path());
    fs::remove(tar);
    if (is_archive(input)) {
        std::ofstream(tar) << input;
        diagnose(tar, true);
        return;
    }
    fs::remove_all(folder);
    const saved_files files = files_in(input);
    if (files.empty() || !write_folder(folder, files))
        return;
    test::write_archive(tar, files);
    const std::string loose = diagnose(folder, true);
    const std::string packed = diagnose(tar, false);
    require(loose == packed, "a folder and its archive give the same scan", loose + '\n' + packed);
}

} // namespace belay::fuzz
