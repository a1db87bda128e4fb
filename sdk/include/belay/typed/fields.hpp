// The options of a described struct's fields. Include <belay/typed.hpp>.
#pragma once

#include <belay/json.hpp>
#include <belay/risk.hpp>

#include <boost/describe.hpp>
#include <boost/mp11/algorithm.hpp>

#include <filesystem>
#include <map>
#include <optional>
#include <vector>

namespace belay {

BOOST_DESCRIBE_ENUM(risk, read, write, unknown, destructive)
BOOST_DESCRIBE_ENUM(decision, allow, ask, deny, refuse)

/// Designated initializers must follow this order.
struct field_options {
    std::string_view description{};
    bool required = false;
    std::optional<double> minimum{};
    std::optional<double> maximum{};
    std::optional<std::size_t> min_size{}; ///< A string's characters, or a container's items.
    std::optional<std::size_t> max_size{};
    std::string_view pattern{}; ///< A regular expression that a string must match.
    std::string_view format{};  ///< JSON Schema's `format`, such as "tool-pattern".
};

namespace detail {

using field_table = std::map<std::string_view, field_options>;

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;

template <template <class...> class Template, class... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

template <class T>
inline constexpr bool is_text =
    std::is_same_v<T, std::string> || std::is_same_v<T, std::filesystem::path>;

template <class T>
field_options options_of(std::string_view member) {
    if constexpr (requires(const T* described) { belay_field_options(described); }) {
        static const field_table table = belay_field_options(static_cast<const T*>(nullptr));
        return table.at(member);
    } else {
        return {};
    }
}

/// Calls `visit(name, member)` for each member of the struct, inherited ones too.
template <class T, class Visitor>
void for_each_member(T& described, const Visitor& visit) {
    namespace describe = boost::describe;
    using type = std::remove_const_t<T>;
    static_assert(describe::has_describe_members<type>::value,
                  "This type cannot be a field or an input. If it is a struct, BELAY_DESCRIBE it.");
    boost::mp11::mp_for_each<
        describe::describe_members<type, describe::mod_public | describe::mod_inherited>>(
        [&](auto member) { visit(std::string_view(member.name), described.*member.pointer); });
}

template <class Enum>
json::array enumerator_names() {
    json::array names;
    boost::mp11::mp_for_each<boost::describe::describe_enumerators<Enum>>(
        [&](auto enumerator) { names.emplace_back(enumerator.name); });
    return names;
}

} // namespace detail
} // namespace belay
