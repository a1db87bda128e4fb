// Reads, searches and changes text files.
#include "read_history.hpp"
#include "tools.hpp"

#include "support/text/page_footer.hpp"

#include <belay/plugin.hpp>

namespace belay::files {
namespace {

constexpr auto read_schema = R"({"type": "object", "additionalProperties": false,
  "required": ["file_path"], "properties": {
    "file_path": {"type": "string", "format": "path", "minLength": 1},
    "offset": {"type": "integer", "minimum": 0, "description": "First line, from 1."},
    "limit": {"type": "integer", "minimum": 1, "description": "Most lines. Default 2000."}}})";

constexpr auto glob_schema = R"({"type": "object", "additionalProperties": false,
  "required": ["pattern"], "properties": {
    "pattern": {"type": "string", "minLength": 1, "maxLength": 4096,
                "description": "Such as **/*.py or src/*.{c,h}"},
    "path": {"type": "string", "format": "path",
             "description": "Directory to search. Default: the workspace."},
    "limit": {"type": "integer", "minimum": 1, "maximum": 5000,
              "description": "Most files. Default 500, at most 5000."},
    "all": {"type": "boolean", "description": "Also git-ignored and binary files."},
    "exclude": {"type": "array", "items": {"type": "string"},
                "description": "Globs to leave out."}}})";

constexpr auto grep_schema = R"({"type": "object", "additionalProperties": false,
  "required": ["pattern"], "properties": {
    "pattern": {"type": "string", "minLength": 1, "maxLength": 16384,
                "description": "A word or a regular expression."},
    "path": {"type": "string", "format": "path",
             "description": "File or directory to search. Default: the workspace."},
    "glob": {"type": "string", "maxLength": 4096, "description": "Only these files, such as *.py"},
    "ignore_case": {"type": "boolean"},
    "context": {"type": "integer", "minimum": 0, "maximum": 50,
                "description": "Lines around each match, at most 50."},
    "files_only": {"type": "boolean", "description": "Give only the paths."},
    "limit": {"type": "integer", "minimum": 1, "maximum": 5000,
              "description": "Most matches. Default 200, at most 5000."},
    "all": {"type": "boolean", "description": "Also git-ignored files."},
    "exclude": {"type": "array", "items": {"type": "string"},
                "description": "Globs to leave out."}}})";

constexpr auto write_schema = R"({"type": "object", "additionalProperties": false,
  "required": ["file_path", "content"], "properties": {
    "file_path": {"type": "string", "format": "path", "minLength": 1},
    "content": {"type": "string", "description": "The whole new text."}}})";

constexpr auto edit_schema = R"({"type": "object", "additionalProperties": false,
  "required": ["file_path", "old_string", "new_string"], "properties": {
    "file_path": {"type": "string", "format": "path", "minLength": 1},
    "old_string": {"type": "string", "description": "Exact text, without line numbers."},
    "new_string": {"type": "string"},
    "replace_all": {"type": "boolean", "description": "Replace every occurrence."}}})";

/// `truncate` cuts a long page after this plugin has given it.
bool shows_whole_file(const tool_result& page) {
    return page.data.at("line_count") == page.data.at("total_lines") &&
           page.content.size() <= support::default_result_chars;
}

/// The version is taken first: a change during the read then fails the next write, and is not lost.
tool_result read_and_record(const scope& where, tool_call& call) {
    const auto file = where.resolve(text_field(call.input(), "file_path"));
    const file_version version = file ? version_on_disk(*file) : file_version();
    tool_result page = read_file(where, call.input(), call.stop_token());
    if (file && (!page.is_error || version == no_file)) {
        read_history history(where, call);
        knowledge known = knowledge::whole;
        if (!page.is_error && history.has_unseen_change(*file, version))
            known = shows_whole_file(page) ? knowledge::after_this_batch : knowledge::partial;
        history.record(*file, version, known);
    }
    return page;
}

void add_search(instance& plugin, const scope& where, tool_options options, decltype(grep)* tool) {
    options.risk = risk::read;
    plugin.add_tool(std::move(options), [where, tool](tool_call& call) {
        return tool(where.with_hidden(call.hidden()), call.input(), call.stop_token());
    });
}

void add_writer(instance& plugin, const scope& where, tool_options options, change_planner* plan) {
    options.risk = risk::write;
    options.preview = [where, plan](tool_call& call) {
        return preview_change(where.with_hidden(call.hidden()), *plan, call);
    };
    plugin.add_tool(std::move(options), [where, plan](tool_call& call) {
        return apply_change(where.with_hidden(call.hidden()), *plan, call);
    });
}

void setup(instance& plugin) {
    const scope where{plugin.workspace(),
                      std::make_shared<scope::path_list>(plugin.private_paths())};
    plugin.add_tool(
        {.name = "read_file",
         .description = "Read a text file. Each line comes as its number, a tab and the text.",
         .risk = risk::read,
         .input_schema = read_schema},
        [where](tool_call& call) {
            return read_and_record(where.with_hidden(call.hidden()), call);
        });
    add_search(plugin, where,
               {.name = "glob",
                .description = "Find files by name. Gives their paths.",
                .input_schema = glob_schema},
               glob);
    add_search(plugin, where,
               {.name = "grep",
                .description = "Search the text inside files. Gives path:line:text for each match.",
                .input_schema = grep_schema},
               grep);
    add_writer(plugin, where,
               {.name = "write_file",
                .description = "Create a file, or replace all of one. Makes missing directories.",
                .input_schema = write_schema},
               plan_write);
    add_writer(plugin, where,
               {.name = "edit_file",
                .description = "Replace old_string with new_string in a file. old_string must "
                               "occur exactly once, unless replace_all is set.",
                .input_schema = edit_schema},
               plan_edit);
}

} // namespace
} // namespace belay::files

BELAY_PLUGIN(.name = "files", .version = BELAY_VERSION,
             .description = "Reads, searches and changes text files.", .setup = belay::files::setup)
