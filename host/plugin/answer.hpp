// What a plugin may say. answers.json has each shape, as the body of a closed object's schema.
#pragma once

#include "support/result.hpp"

#include <belay/json.hpp>

namespace belay::plugin {

inline constexpr std::size_t max_answer_bytes = std::size_t{64} << 20;
inline constexpr std::size_t max_message_bytes = 16384; ///< Of a failure, a log line or progress.

/// Parses a plugin's bytes, and holds them to the shape of that name. Loop thread only.
result<json::object> read_answer(std::string_view shape, std::string bytes);

} // namespace belay::plugin
