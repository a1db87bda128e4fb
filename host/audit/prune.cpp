#include "audit/prune.hpp"

#include "journal/reader.hpp"
#include "journal/writer.hpp"

#include <fstream>

namespace belay::audit {
namespace {

namespace fs = std::filesystem;

/// Whatever file is named, only a journal may go.
bool is_journal(const fs::path& file) {
    std::string start(64, '\0');
    start.resize(std::ifstream(file).read(start.data(), std::ssize(start)).gcount());
    return journal::begins_as_journal(start);
}

} // namespace

result<void> remove_session(const fs::path& file, bool dry_run) {
    // Held to the end, so that no resume can begin. A dry run must not keep one out.
    std::optional<result<journal::writer>> lock;
    if (!dry_run && !lock.emplace(journal::writer::lock(file)))
        return lock->error();
    if (std::error_code ignored; !fs::is_regular_file(file, ignored) || !is_journal(file))
        return fail("{} is no journal: it does not begin with session_start", file.native());
    if (dry_run)
        return {};

    // The journal goes last, so that what cannot be removed is found again.
    std::vector<fs::path> parts{fs::path(file).concat(".torn"), file};
    // Beside a copy that is kept elsewhere, a folder of its name is somebody else's.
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
