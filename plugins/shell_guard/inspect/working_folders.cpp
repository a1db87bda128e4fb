#include "inspect/working_folders.hpp"

#include "analyze/surroundings.hpp"

#include "support/fs/paths.hpp"
#include "support/text/text.hpp"

#include <boost/algorithm/string/erase.hpp>

namespace belay::shell_guard {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_working_folders = 32;

/// Whether the line begins with this `cd`, and the same shell runs all the rest.
bool always_runs_first(const part& command, std::string_view line) {
    line = support::trim(line);
    if (command.words.size() != 2 || command.words[0].text != "cd" ||
        !line.starts_with(command.source))
        return false;
    std::string rest(support::trim(line.substr(command.source.size())));
    const bool continues = rest.starts_with("&&") || rest.starts_with(';');
    boost::erase_all(rest, "&&");
    boost::erase_all(rest, ">&");
    return continues && !has(rest, "&");
}

} // namespace

working_folders::working_folders(const fs::path& start, std::string_view line,
                                 const std::vector<part>& parts)
    : folders_{start} {
    for (const part& each : parts)
        for (const named_path& path : each.paths) {
            if (path.as != meaning::folder || each.host != npos)
                continue;
            if (path.text.empty() || folders_.size() > max_working_folders) {
                are_all_known_ = false;
                continue;
            }
            for (std::size_t index = folders_.size(); index-- > 0;) {
                const fs::path next =
                    support::absolute_path(path.text, folders_[index]).lexically_normal();
                if (std::error_code absent; fs::is_directory(next, absent))
                    folders_.push_back(next);
            }
            if (&each == parts.data() && always_runs_first(each, line))
                folders_ = {folders_.back()};
        }
}

std::vector<fs::path> working_folders::of(const part& command) const {
    std::vector<fs::path> folders = folders_;
    const std::vector<argument>& words = command.words;
    if (words.empty() || program_name(words[0].text) != "git")
        return folders;
    for (std::size_t at = 1; at + 1 < words.size() && command.roles[at - 1] != role::operand; ++at)
        if (words[at].text == "-C" && words[at + 1].is_literal())
            for (fs::path& folder : folders)
                folder = support::absolute_path(words[at + 1].text, folder).lexically_normal();
    return folders;
}

} // namespace belay::shell_guard
