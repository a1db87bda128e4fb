// Opens a session whose journal is a file. Any thread.
#pragma once

#include "journal/writer.hpp"
#include "store/session_store.hpp"

namespace belay::store::files {

std::unique_ptr<session_writer> writer_for(journal::writer file);

result<open_session> create_session(const std::filesystem::path& state_folder, std::string id);

/// The file need not be in the state folder.
result<open_session> reopen_session(const std::filesystem::path& file);

} // namespace belay::store::files
