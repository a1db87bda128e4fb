// Ranked search over a folder of Markdown runbooks.
#include "library.hpp"

#include "support/text/text.hpp"

#include <belay/plugin.hpp>

#include <stdexcept>

namespace belay::runbooks {
namespace {

constexpr std::size_t default_limit = 5;

constexpr auto config_schema = R"({"type": "object", "required": ["directory"], "properties": {
  "directory": {"type": "string", "format": "path", "minLength": 1,
                "description": "A folder of Markdown files; its subfolders count too."}}})";

constexpr auto input_schema = R"({"type": "object", "additionalProperties": false,
  "required": ["query"], "properties": {
    "query": {"type": "string", "maxLength": 2000,
              "description": "A few words: a symptom, an error or a cause."},
    "limit": {"type": "integer", "minimum": 1, "maximum": 20,
              "description": "Most sections. Default 5, at most 20."}}})";

tool_result present(const search_result& found) {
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
    const std::filesystem::path folder = text_field(plugin.config(), "directory");
    if (std::error_code ignored; !std::filesystem::is_directory(folder, ignored))
        throw std::invalid_argument(fmt::format(
            "{} is no folder; set `directory` to one that holds Markdown files", folder.native()));
    plugin.add_tool(
        {.name = "search_runbooks",
         .description = "Search the team's runbooks. Gives the best matching sections. Search for "
                        "a runbook's name to get all its steps.",
         .risk = risk::read,
         .input_schema = input_schema},
        [runbooks = std::make_shared<library>(folder, plugin.private_paths())](tool_call& call) {
            const auto found =
                runbooks->search(text_field(call.input(), "query"),
                                 field_or(call.input(), "limit", default_limit), call.stop_token());
            return found ? present(*found)
                         : tool_error("Cannot search the runbooks: " + found.error().message);
        });
}

} // namespace
} // namespace belay::runbooks

BELAY_PLUGIN(.name = "runbooks", .version = BELAY_VERSION,
             .description = "Searches a folder of Markdown runbooks by section.",
             .config_schema = belay::runbooks::config_schema, .setup = belay::runbooks::setup)
