// The session as Claude Code's transcript file, for scripts that read it.
#pragma once

#include "support/result.hpp"

#include <filesystem>

namespace belay::command_hooks {

/// Appends the journal's new events to `transcript`, and keeps the read position in a file beside
/// it. It reads the journal directly, because an observer may not have received the latest events
/// when a script starts. With no journal, the transcript is empty.
result<void> update_transcript(const std::filesystem::path& transcript,
                               const std::filesystem::path& journal, std::string_view cwd);

} // namespace belay::command_hooks
