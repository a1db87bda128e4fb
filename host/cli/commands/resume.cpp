#include "cli/commands/resume.hpp"

#include "frontends/claude_code/hook_request.hpp"
#include "journal/locations.hpp"
#include "journal/reader.hpp"
#include "journal/session_info.hpp"

#include <map>
#include <ranges>

namespace belay::cli {
namespace {

/// False for the sessions of `call`, `mcp`, `hook` and `serve`.
bool is_terminal_conversation(const std::filesystem::path& file) {
    return !file.filename().native().starts_with(frontends::claude_session_prefix) &&
           !journal::read_first_start(file).contains("origin") && journal::has_prompt(file);
}

} // namespace

std::vector<option> resumable_options::after(std::vector<option> own) {
    own.push_back({"--resume", "ID", "Continue this stored session", &resume});
    own.push_back({"-c,--continue", "", "Continue the last session in this workspace", &continues});
    return common_options::after(std::move(own));
}

result<void> resumable_options::use_stored_workspace() {
    if (resume.empty())
        return {};
    if (continues)
        return fail("give either --continue or --resume");
    const auto file = journal::find_journal(resume);
    if (!file)
        return file.error();
    const std::filesystem::path stored = journal::read_last_workspace(*file);
    // A journal from outside the state folder may be another machine's, with no workspace here.
    const auto state = journal::state_folder();
    const bool is_local = state && file->parent_path() == journal::sessions_folder(*state);
    if (std::error_code missing; is_local || std::filesystem::is_directory(stored, missing))
        selection.stored_workspace = stored;
    return {};
}

result<std::string> resumable_options::session_in(const std::filesystem::path& workspace) const {
    if (!continues)
        return resume;
    const auto files = journal::list_journals();
    if (!files)
        return files.error();
    // An id tells when a session began, and not when it last ran.
    std::multimap<std::filesystem::file_time_type, std::filesystem::path> by_time;
    for (std::error_code gone; const std::filesystem::path& file : *files)
        by_time.emplace(std::filesystem::last_write_time(file, gone), file);
    for (const auto& [time, file] : std::views::reverse(by_time))
        if (journal::read_last_workspace(file) == workspace && is_terminal_conversation(file))
            return file.native();
    return fail("there is no session to continue in {}", workspace.native());
}

} // namespace belay::cli
