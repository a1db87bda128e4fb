#include "engine/quantity.hpp"

#include <charconv>
#include <cmath>

namespace belay::kubernetes {

std::optional<double> parse_quantity(const json::value& value) {
    const std::string text = plain_text(value);
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || !std::isfinite(number))
        return std::nullopt;
    const std::string_view suffix(end, text.data() + text.size());
    if (suffix.empty())
        return number;
    const bool binary = suffix.size() == 2 && suffix.back() == 'i';
    const std::size_t place =
        std::string_view(binary ? "....KMGTPE" : "num.kMGTPE").find(suffix[0]);
    if (place == std::string_view::npos || suffix[0] == '.' || (suffix.size() > 1 && !binary))
        return std::nullopt;
    return number * std::pow(binary ? 1024 : 1000, static_cast<double>(place) - 3);
}

} // namespace belay::kubernetes
