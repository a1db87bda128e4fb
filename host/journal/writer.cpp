#include "journal/writer.hpp"

#include "journal/reader.hpp"
#include "support/json_text.hpp"

#include <fmt/chrono.h>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <random>

namespace belay::journal {

namespace fs = std::filesystem;

std::string new_session_id() {
    return fmt::format("{:%Y%m%d-%H%M%S}-{:08x}", fmt::gmtime(std::time(nullptr)),
                       std::random_device()());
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

writer::writer(fs::path path, support::descriptor file)
    : path_(std::move(path)), file_(std::move(file)) {}

result<writer> writer::open(const fs::path& file, int flags) {
    support::descriptor opened(
        ::open(file.c_str(), flags | O_WRONLY | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR));
    if (!opened)
        return fail("cannot open the journal {}: {}", file.native(), support::last_error());
    if (::flock(opened.get(), LOCK_EX | LOCK_NB) != 0)
        return fail("another process is writing {}; wait for it to end", file.native());
    return writer(file, std::move(opened));
}

result<writer> writer::create(const fs::path& file) {
    if (const auto made = make_private_folder(file.parent_path()); !made)
        return made.error();
    return open(file, O_CREAT | O_EXCL);
}

result<writer> writer::reopen(const fs::path& file, std::vector<json::object>& stored) {
    auto opened = open(file, 0);
    if (!opened)
        return opened;
    auto events = read_events(file);
    if (!events)
        return events.error();
    if (events->empty() || text_field(events->front(), "type") != "session_start")
        return fail("{} is no journal: it does not begin with session_start", file.native());
    // The id names the session's folder.
    if (const fs::path id = text_field(events->front(), "session_id");
        id.empty() || id != id.filename() || id.native().starts_with('.'))
        return fail("{} is no journal: it has no valid session_id", file.native());
    if (const json::value& version = events->front()["format"]; version != format)
        return fail("{} has journal format {}, and this Belay writes format {}", file.native(),
                    support::to_json_text(version), format);
    if (const auto ended = opened->end_last_line(); !ended)
        return ended.error();
    stored = std::move(*events);
    return opened;
}

result<void> writer::append(std::string_view line) {
    if (!health_)
        return health_;
    if (const auto written = support::write_all(file_.get(), std::string(line) + '\n'); !written)
        health_ = fail("cannot write the journal {}: {}", path_.native(), written.error().message);
    return health_;
}

result<void> writer::end_last_line() {
    const auto text = support::read_file(path_, SIZE_MAX);
    if (!text)
        return text.error();
    const std::size_t whole_lines = text->rfind('\n') + 1;
    const std::string_view last = std::string_view(*text).substr(whole_lines);
    if (last.empty())
        return {};
    if (read_event(last))
        return append("");

    auto aside = open(fs::path(path_).concat(".torn"), O_CREAT);
    if (!aside)
        return aside.error();
    if (auto kept = aside->append(last); !kept)
        return kept;
    if (::ftruncate(file_.get(), static_cast<off_t>(whole_lines)) != 0)
        return fail("cannot mend the journal {}: {}", path_.native(), support::last_error());
    return {};
}

} // namespace belay::journal
