// Ranked search over a folder of Markdown runbooks.
#include "library.hpp"

#include "support/text/text.hpp"

#include <belay/typed.hpp>

#include <stdexcept>

namespace belay::runbooks {
namespace {

struct settings {
    std::filesystem::path directory;
};
BELAY_DESCRIBE(settings, (directory, .description = "A folder of Markdown files, with subfolders.",
                          .required = true, .min_size = 1))

struct search_input {
    std::string query;
    std::size_t limit = 5;
};
BELAY_DESCRIBE(search_input,
               (query, .description = "A few words: a symptom, an error or a cause.",
                .required = true, .max_size = 2000),
               (limit, .description = "Most sections.", .minimum = 1, .maximum = 20))

tool_result format_results(const search_result& found) {
    std::string content;
    json::array sections;
    for (const auto& [file, text] : found.sections) {
        content += fmt::format("[{}:{}] {}\n{}\n\n", support::printable_line(file), text.line,
                               text.heading, text.body);
        sections.emplace_back(json::object{
            {"file", support::valid_utf8(file)}, {"line", text.line}, {"heading", text.heading}});
    }
    if (content.empty())
        content = "No runbook matches. Try other words.\n";
    if (!found.skipped.empty())
        content += fmt::format("[{} not searched in full, such as {}]",
                               support::count_of(found.skipped.size(), "file"),
                               support::printable_line(found.skipped.front()));
    return {.content = std::string(support::trim(content)),
            .data = {{"sections", std::move(sections)}}};
}

void setup(instance& plugin) {
    const std::filesystem::path folder = parse<settings>(plugin.config()).directory;
    if (std::error_code ignored; !std::filesystem::is_directory(folder, ignored))
        throw std::invalid_argument(
            fmt::format("{} is not a folder; set `directory` to one that holds Markdown files",
                        folder.native()));
    add_tool<search_input>(
        plugin,
        {.name = "search_runbooks",
         .description = "Search the team's runbooks. Gives the best matching sections. Search for "
                        "a runbook's name to get all its steps.",
         .risk = risk::read},
        [runbooks = std::make_shared<library>(folder, plugin.private_paths())](
            const search_input& input, tool_call& call) {
            const auto found = runbooks->search(input.query, input.limit, call.stop_token());
            return found ? format_results(*found)
                         : tool_error("Cannot search the runbooks: " + found.error().message);
        });
}

} // namespace
} // namespace belay::runbooks

BELAY_PLUGIN(.name = "runbooks", .version = BELAY_VERSION,
             .description = "Searches a folder of Markdown runbooks by section.",
             .config_schema = belay::schema_of<belay::runbooks::settings>(),
             .setup = belay::runbooks::setup)
