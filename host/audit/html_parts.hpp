// Renders badges, long texts and JSON values for the report.
#pragma once

#include "audit/html.hpp"

#include <belay/json.hpp>

namespace belay::audit {

/// The CSS class that colours a status word.
std::string_view css_class_for(std::string_view word);
html badge(std::string_view word);

/// The text, truncated at 256 KiB with a note of how much is omitted.
std::string capped(std::string_view text);

/// Long text is collapsed under its label.
html quoted(std::string_view label, std::string_view text);

/// As numbered steps, a table or a list, whichever fits.
html show_value(const json::value& value);
html show_fields(const json::object& fields);

} // namespace belay::audit
