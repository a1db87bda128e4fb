#include "journal/session_info.hpp"

#include "journal/events.hpp"
#include "journal/reader.hpp"
#include "support/text/text.hpp"

#include <fstream>

namespace belay::journal {
namespace {

/// Skips to the next event of this type. Empty at the end of the file.
json::object next_of_type(std::istream& lines, event_type type) {
    const std::string opening = fmt::format(R"({{"type":"{}")", name_of(type));
    for (std::string line; std::getline(lines, line);)
        if (const std::string_view text = support::without_bom(line); text.starts_with(opening))
            if (auto event = read_event(text))
                return std::move(*event);
    return {};
}

/// A FIFO would block, and a device might never end.
std::ifstream open_if_regular(const std::filesystem::path& file) {
    std::error_code missing;
    return std::filesystem::is_regular_file(file, missing) ? std::ifstream(file) : std::ifstream();
}

} // namespace

json::object read_first_start(const std::filesystem::path& file) {
    std::ifstream lines = open_if_regular(file);
    return next_of_type(lines, event_type::session_start);
}

bool has_prompt(const std::filesystem::path& file) {
    std::ifstream lines = open_if_regular(file);
    return !next_of_type(lines, event_type::prompt).empty();
}

std::filesystem::path read_last_workspace(const std::filesystem::path& file) {
    std::ifstream lines = open_if_regular(file);
    std::filesystem::path workspace;
    for (json::object start; !(start = next_of_type(lines, event_type::session_start)).empty();)
        workspace = text_field(start, "workspace");
    return workspace;
}

} // namespace belay::journal
