// Finds the credentials in the files that a result quotes. A line alone may not show that it holds
// one: its name may be on the line before, or it may be the short end of a private key.
#pragma once

#include "support/secrets/credentials.hpp"

#include <belay/call.hpp>

#include <filesystem>
#include <map>

namespace belay::redact {

/// Each line that holds a credential, and where in the line it is.
using secret_lines = std::map<std::string, support::secret_spans, std::less<>>;

/// Empty if the result is no excerpt of files. Large files are not read.
secret_lines secret_lines_behind(const post_tool_use& event,
                                 const std::filesystem::path& workspace);

} // namespace belay::redact
