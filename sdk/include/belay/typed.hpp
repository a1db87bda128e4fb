// Tool inputs and configs as structs. One description gives the schema and the parser.
//
//     struct ticket {
//         std::string title;
//         int priority = 3;
//     };
//     BELAY_DESCRIBE(ticket, (title, .description = "What is wrong.", .required = true),
//                    (priority, .minimum = 1, .maximum = 5))
//
// A member's initializer is the field's default. A member can be a bool, a number, a std::string,
// a std::filesystem::path ("format": "path"), a json::value, an enum with BOOST_DESCRIBE_ENUM, a
// described struct, or a std::optional, std::vector or std::map<std::string, …> of those.
// BOOST_DESCRIBE_STRUCT is enough for a struct whose fields need no options.
#pragma once

#include <belay/plugin.hpp>
#include <belay/typed/parse.hpp>
#include <belay/typed/schema.hpp>

#include <boost/preprocessor/seq/enum.hpp>
#include <boost/preprocessor/seq/transform.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>

/// Describes a struct, in its own namespace. Each field is (MEMBER, OPTIONS...), where the options
/// are designated initializers of belay::field_options.
#define BELAY_DESCRIBE(type, ...)                                                                  \
    BOOST_DESCRIBE_STRUCT(type, (), (BELAY_FOR_FIELDS_(BELAY_FIELD_NAME_, __VA_ARGS__)))           \
    [[maybe_unused]] inline ::belay::detail::field_table belay_field_options(const type*) {        \
        return {BELAY_FOR_FIELDS_(BELAY_FIELD_ENTRY_, __VA_ARGS__)};                               \
    }

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and initializers.
#define BELAY_FOR_FIELDS_(macro, ...)                                                              \
    BOOST_PP_SEQ_ENUM(                                                                             \
        BOOST_PP_SEQ_TRANSFORM(BELAY_APPLY_, macro, BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__)))
#define BELAY_APPLY_(state, macro, field) macro field
#define BELAY_FIELD_NAME_(name, ...) name
#define BELAY_FIELD_ENTRY_(name, ...)                                                              \
    (::belay::detail::field_table::value_type(#name, ::belay::field_options{__VA_ARGS__}))
// NOLINTEND(bugprone-macro-parentheses)

namespace belay {

/// T's JSON Schema, as text that lives as long as the process: a plugin's `config_schema`.
template <class T>
const std::string& schema_of() {
    static const std::string text = json::serialize(detail::schema_for<T>());
    return text;
}

/// Reads a config or an input. Throws std::invalid_argument, which names the field. It checks types
/// and names; the limits in field_options are the host's to check.
template <class T>
T parse(const json::object& fields) {
    return detail::parse_struct<T>(fields, "");
}

/// Adds a tool whose input is an Input. The handler takes (const Input&, tool_call&), or the first
/// alone, and returns a tool_result.
template <class Input, class Handler>
void add_tool(instance& plugin, tool_options options, Handler handler) {
    options.input_schema = schema_of<Input>();
    plugin.add_tool(std::move(options), [handler = std::move(handler)](tool_call& call) {
        const auto input = parse<Input>(call.input());
        if constexpr (std::is_invocable_v<const Handler&, const Input&, tool_call&>)
            return handler(input, call);
        else
            return handler(input);
    });
}

} // namespace belay
