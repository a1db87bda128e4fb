#include "store/files/session_files.hpp"

#include "journal/locations.hpp"

namespace belay::store::files {
namespace {

class file_writer final : public session_writer {
public:
    explicit file_writer(journal::writer file) : file_(std::move(file)) {}

    std::string file() const override { return file_.path(); }
    result<void> append(std::string_view line) override { return health_ = file_.append(line); }
    task<result<void>> flush() override { co_return health_; }
    task<result<void>> sync() override { return file_.sync(); }
    void publish_approvals(const json::array&) override {}
    task<void> close() override { co_return; } // The lock goes with the descriptor.

private:
    journal::writer file_;
    result<void> health_;
};

/// The id names the session's folder.
bool is_folder_name(const std::filesystem::path& id) {
    return !id.empty() && id == id.filename() && !id.native().starts_with('.');
}

} // namespace

std::unique_ptr<session_writer> writer_for(journal::writer file) {
    return std::make_unique<file_writer>(std::move(file));
}

result<open_session> create_session(const std::filesystem::path& state_folder, std::string id) {
    auto file = journal::writer::create(journal::journal_file(state_folder, id));
    if (!file)
        return file.error();
    return open_session{std::move(id), writer_for(std::move(*file))};
}

result<open_session> reopen_session(const std::filesystem::path& file) {
    open_session opened;
    auto locked = journal::writer::reopen(file, opened.stored);
    if (!locked)
        return locked.error();
    opened.writer = writer_for(std::move(*locked));
    const std::vector<json::object>& events = opened.stored.events;
    opened.id = events.empty() ? file.stem().native()
                               : std::string(text_field(events.front(), "session_id"));
    if (!is_folder_name(opened.id))
        return fail("{} is not a journal: it has no valid session_id", file.native());
    return opened;
}

} // namespace belay::store::files
