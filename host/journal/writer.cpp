#include "journal/writer.hpp"

#include "journal/disk_sync.hpp"
#include "journal/events.hpp"
#include "journal/reader.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <fmt/chrono.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <random>

namespace belay::journal {
namespace {

namespace fs = std::filesystem;

// An open file description lock. Like flock's it is not lost when another descriptor is closed, but
// it can be queried.
constexpr struct flock whole_file{.l_type = F_WRLCK, .l_whence = SEEK_SET};

std::string_view unended_line(std::string_view text) {
    return text.substr(text.rfind('\n') + 1);
}

} // namespace

std::string new_session_id() {
    // The last part is the microsecond, which is never used twice here, and then 12 random bits
    // that keep processes apart.
    using namespace std::chrono;
    static sys_time<microseconds> last;
    static std::minstd_rand random(std::random_device{}());
    last = std::max(floor<microseconds>(system_clock::now()), last + microseconds(1));
    return fmt::format("{:%Y%m%d-%H%M%S}-{:05x}{:03x}", fmt::gmtime(system_clock::to_time_t(last)),
                       (last - floor<seconds>(last)).count(), random() % 0x1000);
}

result<void> check_can_continue(std::string_view name, const contents& found) {
    if (found.events.empty() && found.damage.front().is_unfinished_write())
        return {};
    if (found.events.empty() || type_of(found.events.front()) != event_type::session_start)
        return fail("{} is not a journal: it does not begin with session_start", name);
    const json::object& start = found.events.front();
    if (const json::value* version = start.if_contains("format"); !version || *version != format)
        return fail("{} has journal format {}, and this Belay writes format {}", name,
                    version ? support::to_json_text(*version) : "none", format);
    return {};
}

result<void> make_private_folder(const fs::path& folder) {
    if (::mkdir(folder.c_str(), S_IRWXU) == 0 || errno == EEXIST)
        return {};
    if (errno == ENOENT) {
        if (auto parent = make_private_folder(folder.parent_path()); !parent)
            return parent;
        if (::mkdir(folder.c_str(), S_IRWXU) == 0 || errno == EEXIST)
            return {};
    }
    return fail("cannot make {}: {}; XDG_STATE_HOME chooses another place", folder.native(),
                support::last_error());
}

bool is_being_written(const fs::path& file) {
    if (std::error_code ignored; !fs::is_regular_file(file, ignored))
        return false;
    const support::descriptor opened(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
    auto holder = whole_file;
    return ::fcntl(opened.get(), F_OFD_GETLK, &holder) == 0 && holder.l_type != F_UNLCK;
}

writer::writer(fs::path path, support::descriptor file)
    : path_(std::move(path)), file_(std::move(file)) {
    no_sync_runs_.raise();
}

result<writer> writer::open(const fs::path& file, int flags) {
    std::size_t new_folders = 0;
    if (flags & O_CREAT) {
        std::error_code ignored;
        for (fs::path folder = file.parent_path();
             folder.has_relative_path() && !fs::exists(folder, ignored);
             folder = folder.parent_path())
            ++new_folders;
        if (const auto made = make_private_folder(file.parent_path()); !made)
            return made.error();
    }
    support::descriptor opened(
        ::open(file.c_str(), flags | O_RDWR | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR));
    if (!opened)
        return fail("cannot open the journal {}: {}", file.native(), support::last_error());
    if (::fcntl(opened.get(), F_OFD_SETLK, &whole_file) != 0)
        return errno == EAGAIN || errno == EACCES
                   ? fail("another process is writing {}; wait for it to end", file.native())
                   : fail("cannot lock the journal {}: {}", file.native(), support::last_error());
    // It may have been pruned between the opening and the lock.
    if (struct stat about{};
        ::fstat(opened.get(), &about) != 0 || !S_ISREG(about.st_mode) || about.st_nlink == 0)
        return fail("cannot open the journal {}: it is not a regular file", file.native());

    writer made(file, std::move(opened));
    made.unsynced_folders_ += new_folders;
    return made;
}

result<writer> writer::create(const fs::path& file) {
    return open(file, O_CREAT | O_EXCL);
}

result<writer> writer::lock(const fs::path& file) {
    return open(file, 0);
}

result<writer> writer::reopen(const fs::path& file, contents& stored) {
    auto opened = lock(file);
    if (!opened)
        return opened;
    const auto text = read_journal(file);
    if (!text)
        return text.error();
    stored = examine(*text);
    if (const auto fit = check_can_continue(file.native(), stored); !fit)
        return fit.error();
    if (const auto ended = opened->end_last_line(unended_line(*text)); !ended)
        return ended.error();
    std::erase_if(stored.damage, std::mem_fn(&damage::is_unfinished_write));
    return opened;
}

result<writer> writer::open_at_end(const fs::path& file, json::object& last) {
    auto opened = open(file, O_CREAT);
    if (!opened)
        return opened;
    const auto tail = read_tail(opened->file_.get());
    if (!tail)
        return fail("cannot read the journal {}: {}", file.native(), tail.error().message);
    if (const auto ended = opened->end_last_line(unended_line(*tail)); !ended)
        return ended.error();
    const auto lines = support::split_lines(*tail);
    for (auto line = lines.rbegin(); line != lines.rend() && last.empty(); ++line)
        if (auto event = read_event(*line))
            last = std::move(*event);
    return opened;
}

result<void> writer::append(std::string_view line) {
    if (!health_)
        return health_;
    if (const auto written = support::write_all(file_.get(), std::string(line) + '\n'); !written)
        health_ = fail("cannot write the journal {}: {}", path_.native(), written.error().message);
    ++lines_appended_;
    return health_;
}

// One sync at a time: the kernel reports a write-back failure only once, to one caller.
task<result<void>> writer::sync() {
    const std::uint64_t wanted = lines_appended_;
    while (!no_sync_runs_.raised())
        co_await no_sync_runs_.wait();
    if (!health_ || lines_synced_ >= wanted)
        co_return health_;

    no_sync_runs_.lower();
    const std::uint64_t covered = lines_appended_;
    const result<void> synced = co_await sync_to_disk(file_.get(), path_, unsynced_folders_);
    if (!synced && health_)
        health_ = fail("cannot sync the journal {}: {}", path_.native(), synced.error().message);
    lines_synced_ = covered;
    unsynced_folders_ = 0;
    no_sync_runs_.raise();
    co_return health_;
}

result<void> writer::end_last_line(std::string_view unended) {
    if (unended.empty())
        return {};
    if (read_event(unended))
        return append("");

    auto aside = open(fs::path(path_).concat(".torn"), O_CREAT);
    if (!aside)
        return aside.error();
    if (auto kept = aside->append(unended); !kept)
        return kept;
    if (::ftruncate(file_.get(), ::lseek(file_.get(), -std::ssize(unended), SEEK_END)) != 0)
        return fail("cannot repair the journal {}: {}", path_.native(), support::last_error());
    return {};
}

} // namespace belay::journal
