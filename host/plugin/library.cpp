#include "plugin/library.hpp"

#include "plugin/answer.hpp"

#include <boost/dll/shared_library.hpp>

namespace belay::plugin {
namespace {

result<const belay_entry*> find_entry(const std::filesystem::path& file) {
    namespace load_mode = boost::dll::load_mode;
    constexpr const char* symbol = "belay_plugin_entry";
    if (std::error_code error; !std::filesystem::is_regular_file(file, error))
        return fail("there is no such file; correct `use`, or build the plugin");
    try {
        // Only the throwing overload passes on what the dynamic linker said.
        const boost::dll::shared_library loaded(file.native(),
                                                load_mode::rtld_now | load_mode::rtld_local |
                                                    static_cast<load_mode::type>(RTLD_NODELETE));
        if (!loaded.has(symbol))
            return fail("it is no Belay plugin, as it does not export {}; define it with "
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

result<library> open_library(const std::filesystem::path& file) {
    const auto entry = find_entry(file);
    if (!entry)
        return entry.error();
    const auto functions = find_functions(*entry);
    if (!functions)
        return functions.error();

    const belay_bytes text = (*functions)->describe();
    const bool readable = text.data && text.size <= max_answer_bytes;
    const auto about =
        read_answer("description", readable ? std::string(text.data, text.size) : "");
    if (!about)
        return fail("asked to describe itself, {}", about.error().message);
    return library{
        *functions, field_or<std::string>(*about, "name"), field_or<std::string>(*about, "version"),
        field_or<std::string>(*about, "description"), object_field(*about, "config_schema")};
}

} // namespace

result<library> load_library(const std::filesystem::path& file) {
    auto opened = open_library(file);
    if (!opened)
        return fail("cannot load {}: {}", file.native(), opened.error().message);
    return opened;
}

} // namespace belay::plugin
