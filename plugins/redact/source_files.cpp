#include "source_files.hpp"

#include "support/fs/regular_file.hpp"
#include "support/json/fields.hpp"
#include "support/text/text.hpp"

#include <algorithm>

namespace belay::redact {
namespace {

constexpr std::size_t max_source_bytes = std::size_t{1} << 20;
constexpr std::size_t max_total_source_bytes = std::size_t{8} << 20;
constexpr std::size_t max_unmarked_excerpt_bytes = 1024;

/// Only `read_file` says which part it gives. Another tool's result may be a part if it is small.
bool is_excerpt(const post_tool_use& event) {
    const json::object& data = event.data();
    return data.contains("total_lines")
               ? any_field(data, "line_count") != any_field(data, "total_lines")
               : event.content().size() <= max_unmarked_excerpt_bytes;
}

std::vector<std::filesystem::path> quoted_files(const post_tool_use& event,
                                                const std::filesystem::path& workspace) {
    std::vector<std::filesystem::path> files;
    if (event.risk() != risk::read || event.is_error())
        return files;
    if (event.base_tool() == "grep" && event.data().contains("paths")) {
        for (const auto& path : field_or<std::vector<std::string>>(event.data(), "paths"))
            files.push_back(workspace / path);
    } else if (is_excerpt(event)) {
        if (const std::vector<input_path> paths = event.paths(); paths.size() == 1)
            files.emplace_back(paths[0].resolved);
    }
    return files;
}

void add_secret_lines(std::string_view text, secret_lines& known) {
    const support::secret_spans spans = support::find_credentials(text);
    if (spans.empty())
        return;
    const std::vector<std::string_view> lines = support::split_lines(text);
    const auto start_of = [&](std::string_view line) -> std::size_t {
        return line.data() - text.data();
    };
    std::map<std::size_t, support::secret_spans> by_line;
    for (const support::secret_span& span : spans) {
        auto line = std::ranges::upper_bound(lines, span.begin, {}, start_of) - 1;
        for (; line != lines.end() && start_of(*line) < span.end; ++line) {
            const std::size_t start = start_of(*line);
            const std::size_t begin = std::max(span.begin, start) - start;
            if (const std::size_t end = std::min(span.end - start, line->size()); begin < end)
                by_line[line - lines.begin()].push_back({begin, end, span.kind});
        }
    }
    for (auto& [index, in_line] : by_line)
        known.emplace(lines[index], std::move(in_line));
}

} // namespace

secret_lines secret_lines_behind(const post_tool_use& event,
                                 const std::filesystem::path& workspace) {
    secret_lines known;
    std::size_t room = max_total_source_bytes;
    for (const std::filesystem::path& file : quoted_files(event, workspace)) {
        if (const auto text = support::read_regular_file(file, std::min(room, max_source_bytes))) {
            add_secret_lines(*text, known);
            room -= text->size();
        }
    }
    return known;
}

} // namespace belay::redact
