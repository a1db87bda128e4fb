// Words, long texts and JSON values, as a report shows them.
#pragma once

#include "audit/html.hpp"

#include <belay/json.hpp>

namespace belay::audit {

/// The class that colours a word.
std::string_view tone_of(std::string_view word);
html badge(std::string_view word);

/// The text, or its start and how much is left out.
std::string capped(std::string_view text);

/// Long text is folded away under its label.
html quoted(std::string_view label, std::string_view text);

/// As a runbook's steps, a table or a list, whichever fits.
html show_value(const json::value& value);
html show_fields(const json::object& fields);

} // namespace belay::audit
