#include "store/files/file_journal.hpp"

#include "journal/locations.hpp"
#include "journal/reader.hpp"
#include "journal/writer.hpp"

#include <fstream>

namespace belay::store::files {
namespace {

namespace fs = std::filesystem;

class file_journal final : public stored_journal {
public:
    explicit file_journal(const fs::path& file) : stored_journal(file.stem(), file), file_(file) {}

    result<journal::contents> examine() const override { return journal::examine_file(file_); }
    result<std::vector<json::object>> events() const override {
        return journal::read_events(file_);
    }
    bool has_writer() const override { return journal::is_being_written(file_); }

    std::chrono::duration<double> age() const override {
        std::error_code gone;
        const fs::file_time_type written = fs::last_write_time(file_, gone);
        return gone ? fs::file_time_type::duration() : fs::file_time_type::clock::now() - written;
    }

    result<void> remove(bool dry_run) const override {
        // The lock is held to the end, so that no resume can begin. A dry run must not block one.
        std::optional<result<journal::writer>> lock;
        if (!dry_run && !lock.emplace(journal::writer::lock(file_)))
            return lock->error();
        if (!is_journal())
            return fail("{} is not a journal: it does not begin with session_start", location());
        std::error_code error;
        for (const fs::path& part : dry_run ? std::vector<fs::path>() : parts())
            if (fs::remove_all(part, error); error)
                return fail("cannot remove {}: {}", part.native(), error.message());
        return {};
    }

private:
    bool is_journal() const {
        if (std::error_code ignored; !fs::is_regular_file(file_, ignored))
            return false;
        std::string start(64, '\0');
        start.resize(std::ifstream(file_).read(start.data(), std::ssize(start)).gcount());
        return journal::begins_as_journal(start);
    }

    /// The journal comes last, so that a session that is removed only in part is found again.
    std::vector<fs::path> parts() const {
        std::vector<fs::path> all{fs::path(file_).concat(".torn"), file_};
        // Remove the session's folder only in the state folder. Elsewhere, a folder of that name is
        // not Belay's.
        std::error_code ignored;
        if (const auto state = journal::state_folder();
            state &&
            fs::equivalent(file_.parent_path(), journal::sessions_folder(*state), ignored) &&
            file_.extension() == ".jsonl" && !id().starts_with('.'))
            all.insert(all.begin(), journal::session_folder(*state, id()));
        return all;
    }

    fs::path file_;
};

} // namespace

result<std::unique_ptr<stored_journal>> find_journal(std::string_view id_or_file) {
    const result<fs::path> file = journal::find_journal(id_or_file);
    if (!file)
        return file.error();
    return std::unique_ptr<stored_journal>(std::make_unique<file_journal>(*file));
}

result<journal_list> all_journals() {
    const auto paths = journal::list_journals();
    if (!paths)
        return paths.error();
    journal_list journals;
    for (const fs::path& file : *paths)
        journals.push_back(std::make_unique<file_journal>(file));
    return journals;
}

} // namespace belay::store::files
