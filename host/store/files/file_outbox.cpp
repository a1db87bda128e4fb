#include "store/files/file_outbox.hpp"

#include "async/blocking.hpp"

namespace belay::store::files {
namespace {

std::filesystem::path outbox_folder(const std::filesystem::path& state_folder) {
    return state_folder / "outbox";
}

result<void> outcome_of_change(const std::filesystem::path& file, const std::error_code& error) {
    if (error)
        return fail("cannot change {}: {}", file.native(), error.message());
    return {};
}

} // namespace

result<std::vector<std::string>> list_outbox(const std::filesystem::path& state_folder) {
    const std::filesystem::path folder = outbox_folder(state_folder);
    std::vector<std::string> ids;
    std::error_code error;
    for (std::filesystem::directory_iterator file(folder, error); file != end(file);
         file.increment(error))
        if (std::error_code ignored; file->file_size(ignored) != 0)
            ids.push_back(file->path().filename());
    if (error && error != std::errc::no_such_file_or_directory)
        return fail("cannot list {}: {}", folder.native(), error.message());
    return ids;
}

task<result<void>> file_outbox::add(std::string id) {
    result<journal::writer> file = journal::writer::create(outbox_folder(state_folder_) / id);
    if (!file)
        co_return file.error();
    static_cast<void>(file->append("")); // `sync` reports a failure.
    co_return co_await file->sync();
}

task<result<std::vector<std::string>>> file_outbox::list() {
    const std::function<result<std::vector<std::string>>()> read = [this] {
        return list_outbox(state_folder_);
    };
    co_return co_await async::compute_blocking(read);
}

task<result<std::optional<int>>> file_outbox::claim(std::string id) {
    const std::filesystem::path path = outbox_folder(state_folder_) / id;
    result<journal::writer> file = journal::writer::lock(path);
    std::error_code is_gone;
    const auto lines = static_cast<int>(std::filesystem::file_size(path, is_gone));
    if (is_gone || lines == 0 || (!file && journal::is_being_written(path)))
        co_return std::optional<int>();
    if (!file)
        co_return file.error();
    static_cast<void>(file->append("")); // A full disk must not hold the notification back.
    claims_.emplace(id, std::move(*file));
    co_return std::optional(std::max(lines - 1, 0));
}

task<result<void>> file_outbox::release(std::string id) {
    const auto claim = claims_.extract(id);
    std::error_code error;
    std::filesystem::resize_file(claim.mapped().path(), 1, error);
    co_return outcome_of_change(claim.mapped().path(), error);
}

task<result<void>> file_outbox::remove(std::string id) {
    const std::filesystem::path path = outbox_folder(state_folder_) / id;
    std::error_code error;
    std::filesystem::resize_file(path, 0, error); // This works in a read-only folder too.
    std::filesystem::remove(path, error);
    if (!error)
        claims_.erase(id);
    co_return outcome_of_change(path, error);
}

} // namespace belay::store::files
