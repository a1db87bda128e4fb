// Tells the server's sessions from those of the terminal and other front ends.
#pragma once

#include <filesystem>
#include <set>
#include <string>

namespace belay::frontends {

/// It does not change once made, so any thread may use it.
class session_owner {
public:
    explicit session_owner(const std::filesystem::path& state_folder);

    bool is_server(const std::filesystem::path& journal_file) const;

private:
    /// Journals of release 0.1 have no `origin`, so only an alert record shows one to be served.
    std::set<std::string> alert_sessions_;
};

} // namespace belay::frontends
