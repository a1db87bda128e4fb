// Risks and decisions. Each is ordered from mildest to strictest, so std::max gives the stricter.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace belay {

enum class risk { read, write, unknown, destructive };

enum class decision { allow, ask, deny, refuse };

namespace detail {

using scale_names = std::array<std::string_view, 4>;
inline constexpr scale_names risk_names{"read", "write", "unknown", "destructive"};
inline constexpr scale_names decision_names{"allow", "ask", "deny", "refuse"};

template <class Scale>
constexpr std::optional<Scale> parse_scale(const scale_names& names, std::string_view name) {
    for (std::size_t index = 0; index < names.size(); ++index)
        if (names[index] == name)
            return static_cast<Scale>(index);
    return std::nullopt;
}

} // namespace detail

constexpr std::string_view name_of(risk value) {
    return detail::risk_names[static_cast<std::size_t>(value)];
}

constexpr std::string_view name_of(decision value) {
    return detail::decision_names[static_cast<std::size_t>(value)];
}

constexpr std::optional<risk> parse_risk(std::string_view name) {
    return detail::parse_scale<risk>(detail::risk_names, name);
}

constexpr std::optional<decision> parse_decision(std::string_view name) {
    return detail::parse_scale<decision>(detail::decision_names, name);
}

} // namespace belay
