// Where a server keeps its sessions. Loop thread only.
#pragma once

#include "async/task.hpp"
#include "journal/verify.hpp"

#include <functional>
#include <memory>

namespace belay::store {

struct session_error {
    enum class cause {
        missing,     ///< No server began a session with this id.
        busy,        ///< Another process runs it.
        unavailable, ///< The store failed.
    };
    cause kind;
    std::string message;

    static session_error missing(std::string_view id);
    static session_error unavailable(const failure& why) {
        return {cause::unavailable, why.message};
    }
};

template <class T>
using session_result = result<T, session_error>;

/// The one writer of a session's journal. After one failure everything fails, so the journal has
/// no gap. Await `close` before it is destroyed.
class session_writer {
public:
    virtual ~session_writer() = default;

    /// Empty if the journal is not a file.
    virtual std::string file() const = 0;

    virtual result<void> append(std::string_view line) = 0;

    /// Returns once other processes can read the lines so far.
    virtual task<result<void>> flush() = 0;

    /// Returns once they would also survive a power failure.
    virtual task<result<void>> sync() = 0;

    /// Shows other servers which calls wait for approval.
    virtual void publish_approvals(const json::array& waiting) = 0;

    /// Nothing may be appended afterwards.
    virtual task<void> close() = 0;

    /// Called if it fails in the background, as when another server takes the session over.
    std::function<void(const failure&)> on_failure;
};

struct open_session {
    std::string id;
    std::unique_ptr<session_writer> writer; ///< Null if nothing is to be stored.
    journal::contents stored;
};

struct session_status {
    std::string id;
    bool has_writer = false;
    std::string workspace; ///< Of its first run.
    json::object result;   ///< The last event if that is a `result`, and else empty.
    json::array approvals; ///< As its writer published them.
};

/// A part of a journal.
struct journal_piece {
    std::string lines; ///< Whole ones, with their line ends. Empty if there are no more for now.
    std::int64_t next = 0;
};

/// Runs a command that another server forwarded, and gives the reply.
using command_handler = std::function<task<json::object>(json::object command)>;

/// Any text may be passed as an id.
class session_store {
public:
    virtual ~session_store() = default;

    virtual task<session_result<open_session>> create(std::string id) = 0;
    virtual task<session_result<open_session>> reopen(std::string id) = 0;
    virtual task<session_result<session_status>> status(std::string id) = 0;

    /// Up to `limit` sessions, newest first, whose ids sort before `before` unless that is empty.
    virtual task<result<std::vector<session_status>>> list(std::string before,
                                                           std::size_t limit) = 0;

    /// Reads on from `position`, which is 0 or the `next` of an earlier piece.
    virtual task<result<journal_piece>> read(std::string id, std::int64_t position) = 0;

    /// The published approvals of all running sessions.
    virtual task<result<json::array>> approvals() = 0;

    /// Has the server that runs this session handle the command, and gives its reply.
    virtual task<session_result<json::object>> forward(std::string id, json::object command) = 0;
    virtual void on_command(command_handler handle) = 0;
};

/// Whether the text can be an id, and so cannot be a path.
bool is_session_id(std::string_view text);

} // namespace belay::store
