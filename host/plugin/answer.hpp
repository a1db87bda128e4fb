// Validates what a plugin returns. answers.json has each schema; unknown fields are errors.
#pragma once

#include "support/result.hpp"

#include <belay/json.hpp>

namespace belay::plugin {

inline constexpr std::size_t max_answer_bytes = std::size_t{64} << 20;
inline constexpr std::size_t max_message_bytes = 16384; ///< Of a failure, a log line or progress.

/// Parses a plugin's bytes, and validates them against the schema of that name. Loop thread only.
result<json::object> read_answer(std::string_view shape, std::string bytes);

} // namespace belay::plugin
