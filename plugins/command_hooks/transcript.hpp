// The session as Claude Code's transcript file, for scripts that read it.
#pragma once

#include "support/result.hpp"

#include <filesystem>

namespace belay::command_hooks {

/// Appends to `transcript` what the journal has gained since the last time, which a file beside it
/// remembers. It reads the journal itself, because an observer's events may still be on their way
/// when a script starts. With no journal, the transcript is empty.
result<void> update_transcript(const std::filesystem::path& transcript,
                               const std::filesystem::path& journal, std::string_view cwd);

} // namespace belay::command_hooks
