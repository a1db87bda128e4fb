// Expected failures, as values.
#pragma once

#include <fmt/core.h>

#include <string>
#include <variant>

namespace belay {

/// Says what went wrong, where, and how to fix it. Several problems get a line each.
struct failure {
    std::string message;
};

template <class... Args>
failure fail(fmt::format_string<Args...> format, Args&&... args) {
    return {fmt::format(format, std::forward<Args>(args)...)};
}

/// A value or an error, like std::expected. boost::system::result is ambiguous when both types can
/// be made from a string.
template <class T, class Error = failure>
class [[nodiscard]] result {
    using value_type = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

public:
    result() = default;
    result(value_type value) : held_(std::in_place_index<0>, std::move(value)) {}
    result(Error error) : held_(std::in_place_index<1>, std::move(error)) {}

    bool has_value() const { return held_.index() == 0; }
    explicit operator bool() const { return has_value(); }

    value_type& operator*() { return std::get<0>(held_); }
    const value_type& operator*() const { return std::get<0>(held_); }
    value_type* operator->() { return &**this; }
    const value_type* operator->() const { return &**this; }

    const Error& error() const { return std::get<1>(held_); }

private:
    std::variant<value_type, Error> held_;
};

} // namespace belay
