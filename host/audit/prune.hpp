// Removing a stored session.
#pragma once

#include "support/result.hpp"

#include <filesystem>

namespace belay::audit {

/// Removes the journal and the files that plugins keep beside it. Refuses any other kind of file.
result<void> remove_session(const std::filesystem::path& file, bool dry_run);

} // namespace belay::audit
