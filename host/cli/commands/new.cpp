// `new`: a plugin project, copied from the installation's templates.
#include "cli/commands.hpp"
#include "cli/terminal/console.hpp"
#include "manifest/libraries.hpp"
#include "runtime/installation.hpp"
#include "support/fs/write_file.hpp"
#include "support/json/json_text.hpp"

#include <boost/algorithm/string/replace.hpp>

#include <fmt/format.h>

#include <fcntl.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <map>

namespace belay::cli {
namespace {

namespace fs = std::filesystem;

using project_files = std::map<std::string, std::string>; // Name to text.

constexpr std::string_view name_in_templates = "my_plugin";
constexpr std::size_t max_name_length = 48;
constexpr std::size_t max_template_bytes = std::size_t{1} << 20;

struct new_options {
    std::string folder;
    std::string language = "cpp";
    bool json = false;
};

bool is_word_character(char character) {
    return std::isalnum(static_cast<unsigned char>(character)) != 0;
}

/// The folder's ASCII words, which suit a manifest, a file name and CMake alike.
std::string plugin_name_for(const fs::path& folder) {
    std::string name;
    for (const char character : folder.filename().string()) {
        if (is_word_character(character))
            name += static_cast<char>(std::tolower(character));
        else if (!name.empty() && is_word_character(name.back()))
            name += character == '-' ? '-' : '_';
    }
    name.resize(std::min(name.size(), max_name_length));
    name.erase(name.find_last_not_of("-_") + 1);
    if (manifest::is_reserved_name(name))
        name += "_plugin";
    return name.empty() ? std::string(name_in_templates) : name;
}

/// Cargo writes `-` as `_` in a library's file name, and takes no digit first.
std::string crate_name_for(const std::string& name) {
    const bool needs_prefix = std::isdigit(name.front()) != 0 || name == "belay";
    return (needs_prefix ? "plugin_" : "") + boost::replace_all_copy(name, "-", "_");
}

std::string shell_word(const std::string& text) {
    const bool is_plain = std::ranges::all_of(text, [](char character) {
        return is_word_character(character) ||
               std::string_view("/._-").find(character) != std::string::npos;
    });
    return is_plain ? text : "'" + boost::replace_all_copy(text, "'", R"('\'')") + "'";
}

result<project_files> render(const std::string& language, std::string_view name) {
    const fs::path prefix = runtime::own_prefix();
    project_files files;
    for (const std::string& part : {std::string("common"), language}) {
        const fs::path folder = prefix / "share/belay/templates" / part;
        std::error_code error;
        for (const auto& entry : fs::recursive_directory_iterator(folder, error)) {
            if (entry.is_directory())
                continue;
            const auto text = support::read_file(entry.path(), max_template_bytes);
            if (!text)
                return text.error();
            files[entry.path().lexically_relative(folder)] =
                boost::replace_all_copy(*text, name_in_templates, name);
        }
        if (error)
            return fail("cannot read the templates in {}: {}; install Belay again", folder.native(),
                        error.message());
    }
    if (language == "rust")
        boost::replace_first(
            files["Cargo.toml"], R"("BELAY_RUST_SDK")",
            support::to_json_text(json::value((prefix / "share/belay/rust").native())));
    else
        files["local.cmake"] =
            fmt::format("set(BELAY_FALLBACK_PREFIX [==[{}]==])\n", prefix.native());
    return files;
}

/// A fresh clone counts as empty.
result<void> make_empty_folder(const fs::path& folder) {
    std::error_code error;
    fs::create_directories(folder, error);
    if (!error)
        for (const auto& entry : fs::directory_iterator(folder, error))
            if (entry.path().filename() != ".git")
                return fail("{} is not empty; name a new folder", folder.native());
    if (error)
        return fail("cannot make a project in {}: {}", folder.native(), error.message());
    return {};
}

std::string next_steps(const fs::path& folder, std::string_view language, std::string_view name) {
    const bool came_from_path = !fs::path(program_invocation_name).has_parent_path();
    const auto program = [&](const char* file) {
        return came_from_path ? file : shell_word(runtime::own_prefix() / "bin" / file);
    };
    const std::string build_and_test =
        language == "rust"
            ? fmt::format("cargo build --release && {} target/release/lib{}.so --cases cases.json",
                          program("belay-conformance"), name)
            : "cmake -B build && cmake --build build && ctest --test-dir build";
    return fmt::format(R"(  cd {}
  {}
  {} call -m manifest.json greet '{{"name": "world"}}')",
                       shell_word(folder), build_and_test, program("belay"));
}

/// Gives what to print.
result<std::string> make_project(const new_options& options) {
    if (options.folder.empty())
        return fail("DIR is empty; name a new folder");
    fs::path folder = fs::absolute(options.folder);
    if (const auto made = make_empty_folder(folder); !made)
        return made.error();
    folder = fs::canonical(folder);

    const std::string name = options.language == "rust" ? crate_name_for(plugin_name_for(folder))
                                                        : plugin_name_for(folder);
    const auto files = render(options.language, name);
    if (!files)
        return files.error();
    for (const auto& [file, text] : *files) {
        std::error_code reported_by_write;
        fs::create_directory((folder / file).parent_path(), reported_by_write);
        if (const auto written = support::write_file(folder / file, text, O_EXCL, 0666); !written)
            return written.error();
    }

    if (options.json)
        return support::to_json_text(json::object{
            {"name", name}, {"directory", folder.native()}, {"lang", options.language}});
    return fmt::format("Made the plugin {}. To build, test and call it:\n\n{}", name,
                       next_steps(folder, options.language, name));
}

task<int> start_project(const new_options& options) {
    const result<std::string> report = make_project(options);
    if (!report)
        co_return refuse_usage(report.error());
    console().put_text(*report);
    co_return exit_code::success;
}

} // namespace

command new_command() {
    const auto given = std::make_shared<new_options>();
    return {
        "new",
        "Make a plugin project that builds and passes conformance as it is",
        {{"DIR", "", "A new or empty folder, which also names the plugin", &given->folder, true},
         {.names = "--lang",
          .value_name = "LANG",
          .help = "The language; cpp by default",
          .target = &given->language,
          .choices = {"cpp", "c", "rust"}},
         {"--json", "", "Print only JSON on standard output", &given->json}},
        [given] { return start_project(*given); }};
}

} // namespace belay::cli
