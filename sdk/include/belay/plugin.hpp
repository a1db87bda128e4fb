// The C++ SDK. A plugin is a function that adds tools and hooks to an instance, and one
// BELAY_PLUGIN line. sdk/examples/ has a whole one.
#pragma once

#include <belay/instance.hpp>

namespace belay {

struct plugin_definition {
    std::string_view name{};
    std::string_view version{};
    std::string_view description{};

    /// JSON Schema, as text. A key that it does not list is an error, unless it says otherwise.
    std::string_view config_schema = R"({"type": "object"})";

    /// Called once for each manifest entry. It may block; to refuse a config, throw.
    void (*setup)(instance&) = nullptr;
};

namespace detail {
const belay_entry* entry_for(const plugin_definition& definition);
}

} // namespace belay

/// Defines the library's entry symbol from the fields of a belay::plugin_definition.
#define BELAY_PLUGIN(...)                                                                          \
    extern "C" const belay_entry* belay_plugin_entry(void) {                                       \
        static const ::belay::plugin_definition definition{__VA_ARGS__};                           \
        return ::belay::detail::entry_for(definition);                                             \
    }
