// Stored sessions.
#pragma once

#include "support/result.hpp"

#include <belay/json.hpp>

#include <filesystem>
#include <vector>

namespace belay::journal {

/// The version in `session_start`.
inline constexpr int format = 1;

/// $XDG_STATE_HOME/belay, or ~/.local/state/belay.
result<std::filesystem::path> state_folder();

/// A file's name has a slash, or ends in .jsonl.
bool is_file_name(std::string_view id_or_file);

/// The journal that a session id, or a path to a file, stands for.
result<std::filesystem::path> find_journal(std::string_view id_or_file);

/// Every journal in the state folder, oldest first.
result<std::vector<std::filesystem::path>> list_journals();

/// The file's bytes, up to 2 GiB.
result<std::string> read_journal(const std::filesystem::path& file);

/// Whether these bytes could start a journal. A crash may have left few bytes, or none.
bool begins_as_journal(std::string_view text);

/// The end of an open file, which includes all of its last complete line.
result<std::string> read_tail(int file);

result<json::object> read_event(std::string_view line);

/// Every event in a file of JSON lines. A last line that a crash cut short is left out.
result<std::vector<json::object>> read_events(const std::filesystem::path& file);

} // namespace belay::journal
