// A session's journal file, open for appending.
#pragma once

#include "async/waiting.hpp"
#include "journal/verify.hpp"
#include "support/fs/file.hpp"

namespace belay::journal {

/// Sorts by time, and is safe as a file name. Loop thread only.
std::string new_session_id();

/// Whether this release can append to the journal. `name` is for the message.
result<void> check_can_continue(std::string_view name, const contents& found);

/// Makes the folder and its parents, for their owner only.
result<void> make_private_folder(const std::filesystem::path& folder);

/// Whether a writer has the file open. The query never blocks a writer.
bool is_being_written(const std::filesystem::path& file);

/// Holds a lock on the file, so that a session has one writer. Loop thread only.
class writer {
public:
    static result<writer> create(const std::filesystem::path& file);

    /// Takes the lock of a file that exists, and changes nothing.
    static result<writer> lock(const std::filesystem::path& file);

    /// Opens a stored session, and returns its contents: no events if it was killed during its
    /// first line. A torn last line is moved to FILE.torn, and does not count as damage.
    static result<writer> reopen(const std::filesystem::path& file, contents& stored);

    /// The same for a file that need not exist yet, reading only its end. `last` stays empty if
    /// there is no event.
    static result<writer> open_at_end(const std::filesystem::path& file, json::object& last);

    const std::filesystem::path& path() const { return path_; }

    /// Other processes can read the line at once. After one failure, here or in `sync`, every later
    /// call fails, so that the file has no gap.
    result<void> append(std::string_view line);

    /// Returns once the lines so far, and the file's directory entry, would survive a power
    /// failure.
    task<result<void>> sync();

private:
    writer(std::filesystem::path path, support::descriptor file);
    static result<writer> open(const std::filesystem::path& file, int flags);
    result<void> end_last_line(std::string_view unended);

    std::filesystem::path path_;
    support::descriptor file_;
    result<void> health_;

    std::size_t unsynced_folders_ = 1; // Counted upwards from the file's own.
    std::uint64_t lines_appended_ = 0;
    std::uint64_t lines_synced_ = 0;
    async::flag no_sync_runs_;
};

} // namespace belay::journal
