#include "store/files/file_sessions.hpp"

#include "async/blocking.hpp"
#include "journal/events.hpp"
#include "journal/locations.hpp"
#include "journal/reader.hpp"
#include "journal/session_info.hpp"
#include "store/files/alert_records.hpp"
#include "store/files/session_files.hpp"
#include "support/fs/regular_file.hpp"
#include "support/text/text.hpp"

#include <unistd.h>

namespace belay::store::files {
namespace {

constexpr off_t piece_bytes = 16 << 10;

std::string read_at(int file, off_t offset, off_t size) {
    std::string bytes(static_cast<std::size_t>(size), '\0');
    const ssize_t count = ::pread(file, bytes.data(), bytes.size(), offset);
    bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    return bytes;
}

/// Empty unless the last whole line is a `result`.
json::object read_last_result(int file) {
    auto tail = journal::read_tail(file);
    if (!tail)
        return {};
    tail->resize(tail->rfind('\n') + 1);
    const std::vector<std::string_view> lines = support::split_lines(*tail);
    auto event = journal::read_event(lines.empty() ? "" : lines.back());
    return event && journal::type_of(*event) == event_type::result ? std::move(*event)
                                                                   : json::object();
}

} // namespace

file_sessions::file_sessions(std::filesystem::path state_folder, change_signals& changes)
    : state_folder_(std::move(state_folder)),
      old_alert_sessions_(read_old_alert_sessions(state_folder_)), changes_(changes),
      index_(journal::sessions_folder(state_folder_)) {}

task<session_result<open_session>> file_sessions::create(std::string id) {
    // Reuse the file if it exists: a crash during the first line leaves one that `status` reports
    // as missing.
    const std::filesystem::path file = journal::journal_file(state_folder_, id);
    std::error_code ignored;
    auto opened = std::filesystem::exists(file, ignored) ? reopen_session(file)
                                                         : create_session(state_folder_, id);
    if (!opened)
        co_return session_error::unavailable(opened.error());
    changes_.signal(id);
    co_return std::move(*opened);
}

task<session_result<open_session>> file_sessions::reopen(std::string id) {
    const session_result<session_status> found = read_status(id);
    if (!found)
        co_return found.error();
    if (found->has_writer)
        co_return session_error{session_error::cause::busy, "another process runs the session"};
    const std::function<result<open_session>()> read_all = [&] {
        return reopen_session(journal::journal_file(state_folder_, id));
    };
    const auto permit = co_await long_reads_.acquire();
    result<open_session> opened = co_await async::compute_blocking(read_all);
    if (!opened)
        co_return session_error::unavailable(opened.error());
    changes_.signal(id);
    co_return std::move(*opened);
}

task<session_result<session_status>> file_sessions::status(std::string id) {
    co_return read_status(id);
}

task<result<std::vector<session_status>>> file_sessions::list(std::string before,
                                                              std::size_t limit) {
    using page = result<std::vector<session_status>>;
    const std::function<page()> look = [&] { return read_page(before, limit); };
    const auto permit = co_await paging_.acquire();
    co_return co_await async::compute_blocking(look);
}

task<result<journal_piece>> file_sessions::read(std::string id, std::int64_t position) {
    const std::filesystem::path path = journal::journal_file(state_folder_, id);
    if (std::error_code ignored; !is_session_id(id) || !std::filesystem::exists(path, ignored))
        co_return journal_piece{"", position};
    const auto file = support::open_regular_file(path);
    if (!file)
        co_return file.error();
    for (off_t wanted = piece_bytes;; wanted *= 4) {
        std::string text = read_at(file->get(), position, wanted);
        const bool is_all = std::ssize(text) < wanted;
        text.resize(text.rfind('\n') + 1);
        if (const std::int64_t next = position + std::ssize(text); is_all || !text.empty())
            co_return journal_piece{std::move(text), next};
    }
}

task<session_result<json::object>> file_sessions::forward(std::string, json::object) {
    co_return session_error{session_error::cause::busy,
                            "another process runs this session, and servers that share only files "
                            "cannot reach each other; ask that one, or give them all --store"};
}

session_result<session_status> file_sessions::read_status(const std::string& id,
                                                          bool* began_outside_server) const {
    const std::filesystem::path path = journal::journal_file(state_folder_, id);
    if (std::error_code ignored; !is_session_id(id) || !std::filesystem::exists(path, ignored))
        return session_error::missing(id);
    const auto file = support::open_regular_file(path);
    if (!file)
        return session_error::unavailable(
            fail("cannot open {}: {}", path.native(), file.error().message));
    const json::object start = journal::read_first_start(path);
    if (text_field(start, "origin") != journal::server_origin &&
        !old_alert_sessions_.contains(id)) {
        if (began_outside_server)
            *began_outside_server = !start.empty();
        return session_error::missing(id);
    }
    // Check the lock before reading the result, so that a writer that ends in between is not
    // reported as interrupted.
    const bool has_writer = journal::is_being_written(path);
    return session_status{id, has_writer, std::string(text_field(start, "workspace")),
                          read_last_result(file->get())};
}

result<std::vector<session_status>> file_sessions::read_page(const std::string& before,
                                                             std::size_t limit) {
    if (const result<void> refreshed = index_.refresh(); !refreshed)
        return refreshed.error();
    std::vector<session_status> page;
    for (std::string id = index_.last_before(before); !id.empty() && page.size() < limit;
         id = index_.last_before(id)) {
        bool began_outside_server = false;
        if (auto found = read_status(id, &began_outside_server))
            page.push_back(std::move(*found));
        else if (began_outside_server)
            index_.skip(id);
    }
    return page;
}

} // namespace belay::store::files
