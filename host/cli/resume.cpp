#include "cli/resume.hpp"

#include "journal/reader.hpp"
#include "journal/session_info.hpp"

namespace belay::cli {

std::vector<option> resumable_options::after(std::vector<option> own) {
    own.push_back({"--resume", "ID", "Continue this stored session", &resume});
    return common_options::after(std::move(own));
}

result<void> resumable_options::use_stored_workspace() {
    if (resume.empty())
        return {};
    const auto file = journal::find_journal(resume);
    if (!file)
        return file.error();
    const std::filesystem::path stored = journal::read_last_workspace(*file);
    // A journal from outside the state folder may be another machine's, with no workspace here.
    const auto state = journal::state_folder();
    const bool is_local = state && file->parent_path() == *state / "sessions";
    if (std::error_code missing; is_local || std::filesystem::is_directory(stored, missing))
        selection.stored_workspace = stored;
    return {};
}

} // namespace belay::cli
