#include "journal/reader.hpp"

#include "journal/locations.hpp"
#include "support/fs/file.hpp"
#include "support/fs/paths.hpp"
#include "support/json/json_text.hpp"
#include "support/text/encoding.hpp"
#include "support/text/text.hpp"

#include <unistd.h>

#include <algorithm>

namespace belay::journal {

namespace fs = std::filesystem;

result<fs::path> state_folder() {
    const char* chosen = std::getenv("XDG_STATE_HOME");
    const fs::path base =
        chosen && *chosen == '/' ? fs::path(chosen) : support::home_folder() / ".local/state";
    if (!base.is_absolute())
        return fail("there is no folder for sessions: set XDG_STATE_HOME or HOME");
    return support::resolve_path(base / "belay");
}

bool is_file_name(std::string_view id_or_file) {
    return id_or_file.find('/') != id_or_file.npos || id_or_file.ends_with(".jsonl");
}

result<fs::path> find_journal(std::string_view id_or_file) {
    if (is_file_name(id_or_file)) {
        const fs::path file = support::absolute_path(id_or_file, fs::current_path());
        if (std::error_code ignored; !fs::exists(file, ignored))
            return fail("there is no file {}", file.native());
        return file;
    }
    const auto state = state_folder();
    if (!state)
        return state.error();
    const fs::path file = journal_file(*state, id_or_file);
    if (std::error_code ignored; !fs::exists(file, ignored))
        return fail("there is no session {} in {}; a file is named with a slash, as ./NAME",
                    id_or_file, file.parent_path().native());
    return file;
}

result<std::vector<fs::path>> list_journals() {
    const auto state = state_folder();
    if (!state)
        return state.error();
    const fs::path folder = sessions_folder(*state);
    std::vector<fs::path> files;
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, error))
        if (entry.path().extension() == ".jsonl")
            files.push_back(entry.path());
    if (error && error != std::errc::no_such_file_or_directory)
        return fail("cannot list {}: {}", folder.native(), error.message());
    std::ranges::sort(files); // An id begins with its time.
    return files;
}

result<std::string> read_journal(const fs::path& file) {
    constexpr std::size_t max_journal_bytes = std::size_t{2} << 30;
    if (std::error_code unknown; fs::file_size(file, unknown) > max_journal_bytes && !unknown)
        return fail("cannot read {}: it is larger than the limit of 2 GiB", file.native());
    return support::read_file(file, max_journal_bytes);
}

bool begins_as_journal(std::string_view text) {
    constexpr std::string_view opening = R"({"type":"session_start")";
    return opening.starts_with(support::without_bom(text).substr(0, opening.size()));
}

result<std::string> read_tail(int file) {
    const off_t size = ::lseek(file, 0, SEEK_END);
    for (off_t wanted = 4096;; wanted *= 8) {
        ::lseek(file, std::max<off_t>(size - wanted, 0), SEEK_SET);
        auto tail = support::read_all(file, SIZE_MAX);
        if (!tail || wanted >= size || std::ranges::count(*tail, '\n') >= 2)
            return tail;
    }
}

result<json::object> read_event(std::string_view line) {
    constexpr std::size_t envelope_depth = 16;
    return support::parse_json_object(line, support::max_json_depth + envelope_depth);
}

result<std::vector<json::object>> read_events(const fs::path& file) {
    const auto text = read_journal(file);
    if (!text)
        return text.error();

    const auto lines = support::split_lines(support::without_bom(*text));
    std::vector<json::object> events;
    for (std::size_t index = 0; index < lines.size(); ++index) {
        if (support::trim(lines[index]).empty())
            continue;
        auto event = read_event(lines[index]);
        if (event) {
            events.push_back(std::move(*event));
            continue;
        }
        // Only a journal can have a torn last line. In a hand-written file it is an error.
        if (index + 1 == lines.size() && !text->ends_with('\n') && begins_as_journal(*text))
            break;
        if (const auto encoded = support::check_is_utf8(*text); !encoded)
            return fail("{}: {}", file.native(), encoded.error().message);
        return fail("{}:{}: {}; expected one event a line", file.native(), index + 1,
                    event.error().message);
    }
    return events;
}

} // namespace belay::journal
