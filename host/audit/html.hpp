// HTML in which only the program's own literals can be markup.
#pragma once

#include <fmt/core.h>

#include <concepts>
#include <string>

namespace belay::audit {

class html {
    template <class>
    struct written {
        using type = std::string;
    };

public:
    html() = default;

    /// Formats a literal. Numbers and other `html` are inserted as they are, and all else is
    /// escaped.
    template <class... Args>
    explicit html(fmt::format_string<typename written<Args>::type...> literal, const Args&... args)
        : source_(fmt::format(literal, source_of(args)...)) {}

    html& operator+=(const html& more) {
        source_ += more.source_;
        return *this;
    }

    const std::string& source() const { return source_; }

    /// A complete page, whose Content-Security-Policy allows only this style sheet.
    static std::string page(std::string_view title, std::string_view style_sheet, const html& body);

private:
    static std::string source_of(std::string_view text);
    static std::string source_of(const html& markup) { return markup.source_; }
    static std::string source_of(std::integral auto number) { return std::to_string(number); }

    std::string source_;
};

} // namespace belay::audit
