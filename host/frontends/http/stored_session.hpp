// A session's journal, read a piece at a time: it may be large, and may be growing.
#pragma once

#include "frontends/http/problem.hpp"
#include "frontends/http/session_owner.hpp"
#include "support/fs/file.hpp"

#include <belay/json.hpp>

namespace belay::frontends {

/// Whether the text can be an id, and so can be no path.
bool is_session_id(std::string_view text);

class stored_session {
public:
    /// Takes any text for the id.
    static api_result<stored_session> open(const std::filesystem::path& state_folder,
                                           std::string_view id, const session_owner& owner);

    /// The next whole lines, with their line ends. None if there are no more for now.
    std::string next_lines();

    /// Empty if the last whole line is no event.
    json::object last_event() const;

    bool is_being_written() const;
    const std::filesystem::path& path() const { return path_; }

private:
    stored_session(std::filesystem::path path, support::descriptor file)
        : path_(std::move(path)), file_(std::move(file)) {}

    std::string read_at(off_t offset, off_t size) const;

    std::filesystem::path path_;
    support::descriptor file_;
    off_t offset_ = 0;
};

} // namespace belay::frontends
