// Where sessions are kept in the state folder.
#pragma once

#include <filesystem>

namespace belay::journal {

inline std::filesystem::path sessions_folder(const std::filesystem::path& state_folder) {
    return state_folder / "sessions";
}

/// Holds each plugin's private folder for this session.
inline std::filesystem::path session_folder(const std::filesystem::path& state_folder,
                                            std::string_view id) {
    return sessions_folder(state_folder) / id;
}

inline std::filesystem::path journal_file(const std::filesystem::path& state_folder,
                                          std::string_view id) {
    return session_folder(state_folder, id).concat(".jsonl");
}

} // namespace belay::journal
