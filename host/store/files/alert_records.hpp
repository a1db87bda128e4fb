// The files of the alert queue: one of records for each day. Any thread.
#pragma once

#include "store/files/alert_state.hpp"

#include <filesystem>
#include <functional>

namespace belay::store::files {

inline std::filesystem::path alerts_folder(const std::filesystem::path& state_folder) {
    return state_folder / "alerts";
}

/// Beside the folder, so that the first day's writer makes the folder and syncs its name.
inline std::filesystem::path alerts_lock(const std::filesystem::path& state_folder) {
    return alerts_folder(state_folder).concat(".lock");
}

std::filesystem::path alerts_file(const std::filesystem::path& state_folder, day when);

struct loaded_alerts {
    alert_state state;
    std::vector<json::object> charges_today;
    std::vector<std::string> warnings; ///< One for each file with damaged lines, which are skipped.
};

/// Reads the days of the `repeat_window`.
result<loaded_alerts> load_alerts(const std::filesystem::path& state_folder);

/// Journals of release 0.1 have no `origin`, so only its alert records show which a server began.
std::set<std::string> read_old_alert_sessions(const std::filesystem::path& state_folder);

} // namespace belay::store::files
