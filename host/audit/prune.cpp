#include "audit/prune.hpp"

#include "journal/reader.hpp"
#include "journal/writer.hpp"

#include <fstream>

namespace belay::audit {
namespace {

namespace fs = std::filesystem;

/// Only a journal may be removed, whatever file was named.
bool is_journal(const fs::path& file) {
    std::string start(64, '\0');
    start.resize(std::ifstream(file).read(start.data(), std::ssize(start)).gcount());
    return journal::begins_as_journal(start);
}

} // namespace

result<void> remove_session(const fs::path& file, bool dry_run) {
    // The lock is held to the end, so that no resume can start. A dry run does not take it.
    std::optional<result<journal::writer>> lock;
    if (!dry_run && !lock.emplace(journal::writer::lock(file)))
        return lock->error();
    if (std::error_code ignored; !fs::is_regular_file(file, ignored) || !is_journal(file))
        return fail("{} is not a journal: it does not begin with session_start", file.native());
    if (dry_run)
        return {};

    // Remove the journal last, so that a failed prune can be repeated.
    std::vector<fs::path> parts{fs::path(file).concat(".torn"), file};
    // For a journal outside the state folder, a folder of the same name is not Belay's.
    std::error_code error;
    if (const auto state = journal::state_folder();
        state && fs::equivalent(file.parent_path(), *state / "sessions", error) &&
        file.extension() == ".jsonl" && !file.filename().native().starts_with('.'))
        parts.insert(parts.begin(), fs::path(file).replace_extension());
    for (const fs::path& part : parts)
        if (fs::remove_all(part, error); error)
            return fail("cannot remove {}: {}", part.native(), error.message());
    return {};
}

} // namespace belay::audit
