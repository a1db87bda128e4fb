// Which file a model may have meant by a name that does not exist.
#pragma once

#include <string>
#include <string_view>

namespace belay::files {

/// Whether the names are the same but for case, the extension or about two letters.
bool is_near_miss(std::string_view name, std::string_view other_name);

/// Whether the names differ only where one has a letter and its accents as separate code points,
/// as macOS writes them, and the other has a single one. It has no tables, so é matches e + ` too.
bool differs_in_composition(std::string_view name, std::string_view other_name);

/// The name as a JSON string in ASCII, which shows how it is composed.
std::string spell_out(std::string_view name);

} // namespace belay::files
