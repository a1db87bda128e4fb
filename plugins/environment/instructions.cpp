#include "instructions.hpp"

#include "support/fs/git_checkout.hpp"
#include "support/fs/paths.hpp"
#include "support/fs/regular_file.hpp"
#include "support/text/encoding.hpp"
#include "support/text/text.hpp"

#include <algorithm>

namespace belay::environment {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_file_bytes = std::size_t{1} << 20;
constexpr std::size_t max_shown_bytes = std::size_t{32} << 10;

/// The file's text, with LF line ends. A failure's message does not name the file.
result<std::string> read_text(const fs::path& file, const fs::path& root,
                              const instruction_options& options) {
    // No guard sees this read, so a repository's link must not lead it to a file such as .env.
    const auto target = support::resolve_path(file);
    if (!target)
        return target.error();
    if (*target != file && (!support::is_within(*target, root) || target->extension() != ".md"))
        return fail("it is a link that does not lead to a .md file in the project");
    if (std::ranges::any_of(options.private_paths, [&](const fs::path& folder) {
            return support::is_within(*target, folder);
        }))
        return fail("it is in a private folder");

    const auto bytes = support::read_regular_file(*target, max_file_bytes);
    if (!bytes)
        return bytes.error();
    if (const auto is_utf8 = support::check_is_utf8(*bytes); !is_utf8)
        return is_utf8.error();
    std::string text;
    for (const std::string_view line :
         support::split_lines(support::trim(support::without_bom(*bytes))))
        text.append(line).push_back('\n');
    return text;
}

/// The nearest first.
std::vector<fs::path> find_files(const fs::path& workspace, const fs::path& root,
                                 const std::vector<std::string>& names) {
    std::vector<fs::path> files;
    for (fs::path folder = workspace;; folder = folder.parent_path()) {
        const auto name = std::ranges::find_if(names, [&](const std::string& candidate) {
            std::error_code ignored;
            return fs::exists(fs::symlink_status(folder / candidate, ignored)) &&
                   fs::file_size(folder / candidate, ignored) != 0;
        });
        if (name != names.end())
            files.push_back(folder / *name);
        if (folder == root)
            return files;
    }
}

/// Cuts after a whole line, and says where the model can read on.
void cut_to(std::string& text, std::size_t max_bytes) {
    text.resize(std::string_view(text).substr(0, max_bytes).rfind('\n') + 1);
    text += fmt::format("[Cut after {}. The file has the rest.]\n",
                        support::count_of(std::ranges::count(text, '\n'), "line"));
}

} // namespace

instructions read_instructions(const fs::path& workspace, const instruction_options& options) {
    if (options.file_names.empty())
        return {};
    const auto checkout = support::find_git_checkout(workspace);
    const fs::path& root = checkout ? checkout->root : workspace;
    instructions found;
    std::size_t bytes_left = max_shown_bytes;
    for (const fs::path& file : find_files(workspace, root, options.file_names)) {
        const std::string name =
            support::printable_line(file.lexically_relative(workspace).native());
        result<std::string> text = read_text(file, root, options);
        if (!text)
            found.problems += fmt::format("{} was not read: {}\n", name, text.error().message);
        if (!text || text->empty())
            continue;
        if (text->size() > bytes_left) {
            cut_to(*text, bytes_left);
            found.problems += fmt::format("{} was cut: the model gets {} KiB of instructions\n",
                                          name, max_shown_bytes >> 10);
        }
        bytes_left -= std::min(bytes_left, text->size());
        found.text.insert(0,
                          fmt::format("The project's instructions, from {}:\n{}\n", name, *text));
    }
    return found;
}

} // namespace belay::environment
