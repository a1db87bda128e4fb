// The options with which `run` and `chat` go on with a stored session.
#pragma once

#include "cli/commands.hpp"

namespace belay::cli {

struct resumable_options : common_options {
    std::string resume;     ///< A session's id or file. Empty for a new session.
    bool continues = false; ///< The workspace's last session, in place of `resume`.

    /// `own`, followed by these options and the common ones.
    std::vector<option> after(std::vector<option> own);

    /// Makes the stored session's workspace the default one. Call it before the deployment starts.
    result<void> use_stored_workspace();

    /// The id or file of the session to resume. Empty for a new one.
    result<std::string> session_in(const std::filesystem::path& workspace) const;
};

} // namespace belay::cli
