#include "support/json/json_repair.hpp"

#include <string_view>

namespace belay::support {

std::string without_lone_surrogates(std::string text) {
    const auto has_half = [&text](std::size_t place, std::string_view second_digits) {
        const std::string_view escape = std::string_view(text).substr(place, 6);
        return escape.size() == 6 && (escape.starts_with("\\ud") || escape.starts_with("\\uD")) &&
               second_digits.find(escape[3]) != std::string_view::npos;
    };
    for (std::size_t place = 0; (place = text.find('\\', place)) != text.npos; place += 2) {
        if (has_half(place, "89abAB") && has_half(place + 6, "cdefCDEF"))
            place += 6;
        else if (has_half(place, "89abcdefABCDEF"))
            text.replace(place, 6, "\\ufffd");
    }
    return text;
}

} // namespace belay::support
