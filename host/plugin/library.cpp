#include "plugin/library.hpp"

#include "plugin/answer.hpp"
#include "support/fs/file.hpp"
#include "support/json/json_text.hpp"
#include "support/secrets/sha256.hpp"

#include <boost/dll/shared_library.hpp>

#include <strings.h>
#include <sys/mman.h>

#include <map>

namespace belay::plugin {
namespace {

result<const belay_entry*> find_entry(const std::filesystem::path& file) {
    namespace load_mode = boost::dll::load_mode;
    constexpr const char* symbol = "belay_plugin_entry";
    try {
        // Only the throwing overload passes on what the dynamic linker said.
        const boost::dll::shared_library loaded(file.native(),
                                                load_mode::rtld_now | load_mode::rtld_local |
                                                    static_cast<load_mode::type>(RTLD_NODELETE));
        if (!loaded.has(symbol))
            return fail("it is not a Belay plugin: it does not export {}; define it with "
                        "BELAY_PLUGIN and build with belay_add_plugin()",
                        symbol);
        return loaded.get<const belay_entry*()>(symbol)();
    } catch (const std::exception& error) {
        std::string_view cause = error.what();
        if (const auto named = cause.rfind(file.native() + ": "); named != cause.npos)
            cause.remove_prefix(named + file.native().size() + 2);
        cause = cause.substr(0, cause.rfind("): ")); // Boost adds an error code that means nothing.
        return fail("{}; a plugin is a shared library that was built for this machine with "
                    "belay_add_plugin()",
                    cause);
    }
}

result<const belay_plugin_v1*> find_functions(const belay_entry* entry) {
    if (!entry)
        return fail("its belay_plugin_entry returned null; it must return its belay_entry");
    if (entry->abi_version != BELAY_ABI_VERSION)
        return fail("it was built for plugin ABI version {}, and this host has version {}; "
                    "rebuild it against this Belay's SDK",
                    entry->abi_version, BELAY_ABI_VERSION);
    const void* table = entry->find_interface ? entry->find_interface(BELAY_PLUGIN_ID, 1) : nullptr;
    const auto* functions = static_cast<const belay_plugin_v1*>(table);
    if (!functions || !functions->describe || !functions->create || !functions->start ||
        !functions->cancel || !functions->destroy)
        return fail("it must offer revision 1 of {} with all five functions", BELAY_PLUGIN_ID);
    return functions;
}

/// A path to a copy in memory, which cannot change between the check of its hash and the load.
result<std::filesystem::path> copy_to_memory(const std::filesystem::path& file,
                                             std::string_view bytes, std::string_view sha256) {
    const std::string actual = support::sha256_hex(bytes);
    if (!sha256.empty() && ::strcasecmp(actual.c_str(), std::string(sha256).c_str()) != 0)
        return fail("its sha256 is {}, and the manifest pins {}; restore the file, or pin the new "
                    "hash if you trust it",
                    actual, sha256);

    // Kept open: the dynamic linker identifies a library by its path, so the descriptor's number
    // must not be reused.
    static std::map<std::string, support::descriptor> copies;
    if (!copies.contains(actual)) {
        support::descriptor copy(::memfd_create(file.filename().c_str(), MFD_CLOEXEC));
        if (!copy || !support::write_all(copy.get(), bytes))
            return fail("it cannot be copied to memory: {}", support::last_error());
        copies.emplace(actual, std::move(copy));
    }
    return std::filesystem::path(fmt::format("/proc/self/fd/{}", copies.at(actual).get()));
}

result<std::filesystem::path> path_to_load(const std::filesystem::path& file,
                                           std::string_view sha256, std::string_view image) {
    if (!image.empty())
        return copy_to_memory(file, image, sha256);
    if (std::error_code error; !std::filesystem::is_regular_file(file, error))
        return fail("there is no such file; correct `use`, or build the plugin");
    if (sha256.empty())
        return file;
    const auto bytes = support::read_file(file, std::size_t{1} << 30);
    return bytes ? copy_to_memory(file, *bytes, sha256) : bytes.error();
}

result<library> open_library(const std::filesystem::path& file, std::string_view sha256,
                             std::string_view image) {
    const auto loaded_from = path_to_load(file, sha256, image);
    if (!loaded_from)
        return loaded_from.error();
    const auto entry = find_entry(*loaded_from);
    if (!entry)
        return entry.error();
    const auto functions = find_functions(*entry);
    if (!functions)
        return functions.error();

    const belay_bytes text = (*functions)->describe();
    const bool readable = text.data && text.size <= max_answer_bytes;
    auto described = read_description(readable ? std::string(text.data, text.size) : "");
    if (!described)
        return described.error();
    return library{*functions, std::move(*described)};
}

} // namespace

result<description> read_description(std::string bytes) {
    const auto about = read_answer("description", std::move(bytes));
    if (!about)
        return fail("asked to describe itself, {}", about.error().message);
    return description{
        field_or<std::string>(*about, "name"), field_or<std::string>(*about, "version"),
        field_or<std::string>(*about, "description"), object_field(*about, "config_schema"),
        field_or(*about, "makes_directory", false)};
}

std::string write_description(const description& described) {
    return support::to_json_text(json::object{{"name", described.name},
                                              {"version", described.version},
                                              {"description", described.summary},
                                              {"config_schema", described.config_schema},
                                              {"makes_directory", described.makes_directory}});
}

result<library> load_library(const std::filesystem::path& file, std::string_view sha256,
                             std::string_view image) {
    auto opened = open_library(file, sha256, image);
    if (!opened)
        return fail("cannot load {}: {}", file.native(), opened.error().message);
    return opened;
}

} // namespace belay::plugin
