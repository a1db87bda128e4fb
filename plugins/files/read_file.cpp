#include "line_reader.hpp"
#include "notebook.hpp"
#include "similar_names.hpp"
#include "tools.hpp"

#include "support/fs/regular_file.hpp"
#include "support/json/fields.hpp"
#include "support/text/page_footer.hpp"
#include "support/text/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace belay::files {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t default_lines = 2000;
constexpr std::size_t max_page_bytes = std::size_t{256} << 10;
constexpr std::size_t max_counted_bytes = std::size_t{16} << 20;
constexpr std::size_t max_names_read = 10000;
constexpr std::size_t max_names_shown = 200;

struct page {
    std::size_t first = 1;
    std::size_t limit = 0;
    std::optional<notebook_filter> notebook{};
    std::string text{};
    std::size_t last = 0; ///< The last line that `text` accounts for.
    std::size_t shown = 0;
    std::size_t seen = 0;
    bool full = false; ///< A line has been left for the next page.

    void feed(std::string_view line) {
        ++seen;
        if (full)
            return;
        if (!notebook) {
            add(line);
            return;
        }
        if (seen == first)
            notebook->show_whole_output();
        if (const std::optional<std::string> filtered = notebook->filter(line))
            add(*filtered);
    }

    void add(std::string_view line) {
        if (seen < first)
            return;
        note_omitted_output(seen - 1);
        full = shown == limit || (shown > 0 && text.size() + line.size() > max_page_bytes);
        if (full)
            return;
        if (shown++ > 0)
            text += '\n';
        last = seen;
        const fmt::format_int number(seen);
        text.append(number.data(), number.size()).push_back('\t');
        text += support::utf8_prefix(line, max_page_bytes);
        if (line.size() > max_page_bytes)
            text += "… [the rest of this line is cut]";
    }

    /// Accounts for the lines that the notebook filter has left out.
    void note_omitted_output(std::size_t end) {
        if (shown == 0 || last == end)
            return;
        text += fmt::format("\n[Lines {0}-{1} are more output. To see them, read at offset {0}.]",
                            last + 1, end);
        last = end;
    }
};

/// Gives the number of lines in the file, unless it is too long to be worth counting.
result<std::optional<std::size_t>> fill_page(page& wanted, line_reader& reader) {
    for (std::size_t bytes = 0; !reader.at_end();) {
        if (wanted.full && bytes > max_counted_bytes)
            return std::optional<std::size_t>();
        auto block = reader.next_block();
        if (!block)
            return block.error();
        bytes += block->size();
        while (!block->empty())
            wanted.feed(take_line(*block));
    }
    if (!wanted.full)
        wanted.note_omitted_output(wanted.seen);
    return std::optional(wanted.seen);
}

/// Sorted, and with a slash after each folder.
std::vector<std::string> names_in(const scope& where, const fs::path& folder) {
    std::vector<std::string> names;
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end;
         entry != end && names.size() < max_names_read; entry.increment(error)) {
        if (std::error_code ignored; where.resolve(entry->path()))
            names.push_back(entry->path().filename().native() +
                            (entry->is_directory(ignored) ? "/" : ""));
    }
    std::ranges::sort(names);
    return names;
}

tool_result as_error(listing lines) {
    tool_result answer = std::move(lines).finish("");
    answer.is_error = true;
    return answer;
}

tool_result explain_folder(const scope& where, const fs::path& folder) {
    listing lines;
    lines.remark(fmt::format("{} is a directory. Read one of its files, or search it with glob.",
                             where.display(folder.native())));
    std::vector<std::string> names = names_in(where, folder);
    const bool capped = names.size() > max_names_shown;
    names.resize(std::min(names.size(), max_names_shown));
    for (const std::string& name : names) {
        const std::string path = where.display((folder / name).native());
        lines.add(path, path);
    }
    if (capped)
        lines.remark("[Capped: it has more entries.]");
    return as_error(std::move(lines));
}

tool_result explain_missing(const scope& where, const fs::path& path) {
    listing lines;
    lines.remark(fmt::format(
        "{} does not exist. Do not guess names: grep for a word that the file holds, or use glob.",
        where.display(path.native())));
    fs::path missing = path;
    for (std::error_code ignored; !fs::exists(missing.parent_path(), ignored);)
        missing = missing.parent_path();
    const std::string wanted = missing.filename();
    int room = 3;
    for (const std::string& name : names_in(where, missing.parent_path())) {
        const std::string_view bare = std::string_view(name).substr(0, name.find('/'));
        const bool looks_the_same = differs_in_composition(bare, wanted);
        if (!looks_the_same && (!is_near_miss(name, wanted) || --room < 0))
            continue;
        const std::string similar = where.display((missing.parent_path() / name).native());
        const std::string spelling =
            looks_the_same ? " Its letters are composed differently: " + spell_out(name) : "";
        lines.add(similar, fmt::format("{}: did you mean this?{}", similar, spelling));
    }
    return as_error(std::move(lines));
}

} // namespace

tool_result read_file(const scope& where, const json::object& input, const std::stop_token& stop) {
    const std::string_view given = text_field(input, "file_path");
    const auto path = where.resolve(given);
    if (!path)
        return cannot("read", where.display(given), path.error());
    auto file = support::open_regular_file(*path);
    if (!file) {
        std::error_code ignored;
        const fs::file_type type = fs::status(*path, ignored).type();
        if (type == fs::file_type::directory)
            return explain_folder(where, *path);
        if (type == fs::file_type::not_found)
            return explain_missing(where, *path);
        return cannot("read", where.display(given), file.error());
    }

    line_reader reader(stop);
    reader.open(std::move(*file));
    page wanted{.first = std::max<std::size_t>(size_field(input, "offset", 1), 1),
                .limit = size_field(input, "limit", default_lines)};
    if (is_notebook(*path))
        wanted.notebook.emplace();
    const auto total = fill_page(wanted, reader);
    if (!total)
        return cannot("read", where.display(given), total.error());

    if (wanted.seen == 0)
        wanted.text = "[The file is empty.]";
    else if (wanted.shown == 0)
        return cannot("read", where.display(given),
                      fail("offset {} is past its end; it has {}", wanted.first,
                           support::count_of(wanted.seen, "line")));
    if (support::valid_utf8(wanted.text) != wanted.text)
        wanted.text += support::not_utf8_remark;
    if (wanted.full)
        wanted.text += support::page_footer(wanted.first, wanted.last, *total);
    return {.content = std::move(wanted.text),
            .data = {{"file_path", given},
                     {"start_line", wanted.first},
                     {"line_count", wanted.shown == 0 ? 0 : wanted.last + 1 - wanted.first},
                     {"total_lines", *total ? json::value(**total) : json::value()}}};
}

} // namespace belay::files
