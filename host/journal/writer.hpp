// A session's journal file, open for appending.
#pragma once

#include "support/file.hpp"

#include <belay/json.hpp>

#include <vector>

namespace belay::journal {

/// Sorts by time, and is safe as a file name.
std::string new_session_id();

/// Makes the folder and its parents, for their owner only.
result<void> make_private_folder(const std::filesystem::path& folder);

/// Holds a lock on the file, so that a session has one writer.
class writer {
public:
    static result<writer> create(const std::filesystem::path& file);

    /// Opens a stored session, and gives its events. A torn last line moves to FILE.torn.
    static result<writer> reopen(const std::filesystem::path& file,
                                 std::vector<json::object>& stored);

    const std::filesystem::path& path() const { return path_; }

    /// After one failure every append fails, so that the file has no gap.
    result<void> append(std::string_view line);

private:
    writer(std::filesystem::path path, support::descriptor file);
    static result<writer> open(const std::filesystem::path& file, int flags);
    result<void> end_last_line();

    std::filesystem::path path_;
    support::descriptor file_;
    result<void> health_;
};

} // namespace belay::journal
