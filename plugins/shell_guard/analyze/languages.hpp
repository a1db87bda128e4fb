// Small conservative checks of the languages that commands embed.
#pragma once

#include "analyze/finding.hpp"

#include <string_view>

namespace belay::shell_guard {

finding rate_sed(std::string_view script);
finding rate_awk(std::string_view program);

/// For PostgreSQL, MySQL and SQLite at once, with their clients' own commands. What they would
/// read differently is `unknown`.
finding rate_sql(std::string_view statements);

/// Python, JavaScript and the like: `unknown`, or `destructive` if it plainly deletes.
finding rate_foreign_code(std::string_view code);

} // namespace belay::shell_guard
