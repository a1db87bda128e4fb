#include "manifest/libraries.hpp"

#include "manifest/containment.hpp"
#include "schema/pointer.hpp"
#include "support/fs/variable.hpp"
#include "support/text/names.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace belay::manifest {
namespace {

namespace fs = std::filesystem;

/// The name is used as a folder name, and as the `by` of a decision.
result<void> check_name(std::string_view name) {
    const auto is_safe = [](char c) { return support::is_name_character(c) || c == '.'; };
    if (name.empty() || name.size() > 64 || name.find_first_of(".-") == 0 ||
        !std::ranges::all_of(name, is_safe))
        return fail("\"{}\" cannot name a plugin; set \"name\" to at most 64 letters, digits and "
                    "_ . - that start with neither . nor -",
                    name);
    if (is_reserved_name(name))
        return fail("the name \"{}\" is reserved for decisions that no plugin made; set another "
                    "\"name\"",
                    name);
    return {};
}

bool is_path(std::string_view use) {
    return use.find('/') != std::string_view::npos;
}

} // namespace

std::vector<std::string> bundled_names(const fs::path& folder, std::string_view prefix,
                                       std::string_view suffix) {
    std::vector<std::string> names;
    std::error_code no_folder;
    for (const fs::directory_entry& file : fs::directory_iterator(folder, no_folder)) {
        const fs::path stem = file.path().stem();
        if (file.path().extension() == suffix && stem.string().starts_with(prefix) &&
            !stem.has_extension())
            names.push_back(stem.string().substr(prefix.size()));
    }
    std::ranges::sort(names);
    return names;
}

result<fs::path> find_named_plugin(std::string_view name, const fs::path& bundled) {
    std::vector<std::string> folders{bundled, "/usr/local/lib/belay/site-plugins",
                                     "/usr/lib/belay/site-plugins"};
    // Ignore a relative value: it would load code from the working directory.
    if (const fs::path data = support::variable("XDG_DATA_HOME"); data.is_absolute())
        folders.push_back(data / "belay/plugins");
    else if (const fs::path home = support::variable("HOME"); home.is_absolute())
        folders.push_back(home / ".local/share/belay/plugins");

    const std::string file = fmt::format("lib{}.so", name);
    for (const fs::path folder : folders)
        if (std::error_code missing; fs::exists(folder / file, missing))
            return folder / file;

    std::vector<std::string> known;
    for (const std::string& folder : folders)
        std::ranges::move(bundled_names(folder, "lib", ".so"), std::back_inserter(known));
    return fail(
        R"(there is no bundled plugin "{0}"{1}, and no {2} in {3}; for a file, write "./{0}")",
        name, suggest(name, known), file, fmt::join(std::span(folders).subspan(1), ", "));
}

bool is_reserved_name(std::string_view name) {
    return name == "permissions" || name == "user" || name == "model";
}

void library_finder::register_entries(const fragment& file, std::span<const std::string> mistakes) {
    may_load_files_ = may_load_files_ && std::ranges::none_of(mistakes, may_affect_containment);
    const json::array& list = array_field(file.fields(), "plugins");
    for (std::size_t index = list.size(); index-- > 0;)
        if (list[index].is_object())
            all_entries_.insert(all_entries_.begin(),
                                file.part(schema::child_pointer("/plugins", index)));
}

std::optional<fs::path> library_finder::library_of(const fragment& settings) {
    const std::string_view use = text_field(settings.fields(), "use");
    if (is_path(use))
        return may_load_files_ ? std::optional(settings.path_field("use")) : std::nullopt;
    const result<fs::path> library = find_named_plugin(use, bundled_);
    if (library && library->parent_path() != bundled_ && !may_load_files_)
        return std::nullopt;
    if (library)
        return *library;
    problems_.add(settings.origin_of("/use"), library.error().message);
    return std::nullopt;
}

std::optional<std::string> library_finder::name_of(const fragment& settings) {
    const bool is_named = settings.fields().contains("name");
    const origin& where = settings.origin_of(is_named ? "/name" : "/use");
    result<std::string> name =
        std::string(text_field(settings.fields(), is_named ? "name" : "use"));
    if (!is_named && name->empty())
        name = fail("an entry needs \"use\", or the \"name\" of an inherited entry");
    else if (!is_named && is_path(*name) && !may_load_files_)
        return std::nullopt;
    else if (!is_named && is_path(*name))
        name = ask_name(settings);

    const result<void> checked = name ? check_name(*name) : name.error();
    if (checked)
        return *name;
    problems_.add(where, checked.error().message);
    return std::nullopt;
}

result<std::string> library_finder::ask_name(const fragment& settings) {
    plugin_entry asked{.library = settings.path_field("use")};
    const std::vector<std::string> bundled = bundled_names(bundled_, "lib", ".so");
    const auto has_own_entry = [&](std::string_view name) {
        return std::ranges::count(bundled, name) != 0 ||
               std::ranges::any_of(all_entries_, [&](const fragment& other) {
                   return other.fields().contains("use") &&
                          text_field(other.fields(), "name") == name;
               });
    };
    fragment constraints;
    bool is_guess = false;
    for (const fragment& other : all_entries_) {
        const json::object& fields = other.fields();
        const bool restricts_code =
            fields.contains("sha256") || text_field(fields, "isolation") == "process";
        const bool may_refer_to_it =
            restricts_code && !fields.contains("use") && !has_own_entry(text_field(fields, "name"));
        if (may_refer_to_it || other.path_field("use") == asked.library)
            constraints.merge(other);
        is_guess = is_guess || (may_refer_to_it && fields.contains("sha256"));
    }
    read_containment(constraints, asked);
    result<std::string> name = name_of_library_(asked);
    if (!name && is_guess)
        return fail("{}. If that pin is for another plugin, give this entry a \"name\"",
                    name.error().message);
    return name;
}

} // namespace belay::manifest
