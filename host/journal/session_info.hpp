// What a stored session says of its origin, read without loading its journal.
#pragma once

#include "support/result.hpp"

#include <belay/json.hpp>

#include <filesystem>

namespace belay::journal {

/// The `origin` in the `session_start` of a session that `belay serve` began.
inline constexpr std::string_view server_origin = "serve";

/// The first `session_start` event. Empty if the file has none.
json::object read_first_start(const std::filesystem::path& file);

bool has_prompt(const std::filesystem::path& file);

/// The workspace of the session's last run. Empty if the file does not say.
std::filesystem::path read_last_workspace(const std::filesystem::path& file);

} // namespace belay::journal
