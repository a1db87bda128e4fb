// The ids of the journals in a folder, in order. It reads the folder once, and then follows its
// changes through inotify. One thread at a time.
#pragma once

#include "support/fs/file.hpp"

#include <set>

namespace belay::store::files {

class session_index {
public:
    explicit session_index(std::filesystem::path folder) : folder_(std::move(folder)) {}

    /// Brings it up to date.
    result<void> refresh();

    /// The greatest id that sorts before `id`, or of all if `id` is empty. Empty if there is none.
    std::string last_before(const std::string& id) const;

    /// Leaves the id out until its file is replaced, or the folder has to be read again.
    void skip(const std::string& id) { ids_.erase(id); }

private:
    /// False if changes may have been missed.
    bool apply_changes();
    void note_file(std::string_view name, bool exists);

    std::filesystem::path folder_;
    support::descriptor changes_;
    std::set<std::string> ids_;
};

} // namespace belay::store::files
