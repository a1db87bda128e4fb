#include "support/claude/results.hpp"

#include "support/claude/tools.hpp"
#include "support/text/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <set>

namespace belay::claude {
namespace {

using std::string_view;
using text_slots = std::vector<json::string*>;

/// Fields that select a response's shape, or are not text.
constexpr std::array<string_view, 7> tag_keys{"type",       "mode",   "status",  "mimeType",
                                              "media_type", "base64", "filePath"};

bool changes_a_file(string_view name) {
    const tool* known = find_tool(name);
    return known && known->risk == risk::write;
}

bool lists_files(string_view tool, const json::value& response) {
    const json::object* fields = response.if_object();
    return (tool == "Glob" || tool == "Grep") && fields && fields->contains("filenames") &&
           text_field(*fields, "content").empty();
}

void collect_texts(json::value& value, text_slots& slots) {
    if (json::string* text = value.if_string(); text && !text->empty())
        slots.push_back(text);
    if (json::array* items = value.if_array())
        for (json::value& item : *items)
            collect_texts(item, slots);
    json::object* fields = value.if_object();
    if (!fields || text_field(*fields, "type") == "image" || text_field(*fields, "type") == "audio")
        return;
    for (auto& item : *fields)
        if (std::ranges::count(tag_keys, string_view(item.key())) == 0)
            collect_texts(item.value(), slots);
}

/// The strings of a response that the model reads, in order.
text_slots texts_in(string_view tool, json::value& response) {
    text_slots slots;
    json::object* fields = response.if_object();
    if (fields && changes_a_file(tool)) // The model is only told that it worked.
        return slots;
    if (fields && tool == "Bash") {
        for (const char* key : {"stdout", "stderr"})
            if (json::value* output = fields->if_contains(key))
                collect_texts(*output, slots);
    } else if (fields && tool == "Grep" && !lists_files(tool, response)) {
        if (json::value* lines = fields->if_contains("content"))
            collect_texts(*lines, slots);
    } else {
        collect_texts(response, slots);
    }
    return slots;
}

std::size_t count_lines(string_view text) {
    return std::ranges::count(text, '\n') + 1;
}

/// Takes that many lines off the text.
string_view take_lines(string_view& text, std::size_t count) {
    std::size_t end = text.find('\n');
    while (--count > 0 && end != string_view::npos)
        end = text.find('\n', end + 1);
    const string_view taken = text.substr(0, end);
    text.remove_prefix(std::min(taken.size() + 1, text.size()));
    return taken;
}

json::array lines_of(string_view text) {
    json::array lines;
    for (const string_view line : support::split_lines(text))
        lines.emplace_back(line);
    return lines;
}

json::array hunks_of(string_view diff) {
    json::array hunks;
    for (const string_view line : support::split_lines(diff)) {
        if (line.starts_with("@@ -")) {
            json::object hunk{{"lines", json::array()}};
            for (const auto& [sign, side] : {std::pair('-', "old"), {'+', "new"}}) {
                const std::string range(line.substr(line.find(sign) + 1));
                char* rest = nullptr;
                hunk[fmt::format("{}Start", side)] = std::strtol(range.c_str(), &rest, 10);
                hunk[fmt::format("{}Lines", side)] =
                    *rest == ',' ? std::strtol(rest + 1, nullptr, 10) : 1;
            }
            hunks.emplace_back(std::move(hunk));
        } else if (!hunks.empty()) {
            hunks.back().at("lines").get_array().emplace_back(line);
        }
    }
    return hunks;
}

/// Belay's `read_file` numbers its lines, and may end with a remark.
std::string without_numbers(string_view content) {
    std::string text;
    for (string_view line : support::split_lines(content)) {
        const std::size_t digits = line.find_first_not_of("0123456789");
        if (digits > 0 && digits != string_view::npos && line[digits] == '\t')
            line.remove_prefix(digits + 1);
        else if (line.starts_with("[Lines ") || line == "[The file is empty.]")
            continue;
        text.append(line).push_back('\n');
    }
    return text;
}

json::object read_response(const json::object& input, string_view content,
                           const json::object& data) {
    const std::string text =
        data.contains("start_line") ? without_numbers(content) : std::string(content);
    const auto lines = field_or(data, "line_count", count_lines(text));
    return {{"type", "text"},
            {"file",
             {{"filePath", text_field(input, "file_path")},
              {"content", text},
              {"numLines", lines},
              {"startLine", field_or<std::size_t>(data, "start_line", 1)},
              {"totalLines", field_or(data, "total_lines", lines)}}}};
}

json::object change_response(string_view tool, const json::object& input,
                             const json::object& data) {
    json::object response{{"filePath", text_field(input, "file_path")},
                          {"success", true},
                          {"structuredPatch", hunks_of(text_field(data, "diff"))},
                          {"originalFile", nullptr}};
    if (tool == "Write") {
        response["type"] = field_or(data, "created", false) ? "create" : "update";
        response["content"] = text_field(input, "content");
    } else {
        response["oldString"] = text_field(input, "old_string");
        response["newString"] = text_field(input, "new_string");
        response["replaceAll"] = field_or(input, "replace_all", false);
        response["userModified"] = false;
    }
    return response;
}

json::object search_response(const json::object& input, string_view content,
                             const json::object& data) {
    json::array files; // Without those that an earlier hook removed.
    std::set<string_view> named;
    for (const string_view line : support::split_lines(content))
        named.insert({line, line.substr(0, line.find(':'))});
    for (const json::value& path : array_field(data, "paths"))
        if (path.is_string() && named.contains(path.get_string()))
            files.push_back(path);
    json::object response{{"numFiles", files.size()},
                          {"filenames", std::move(files)},
                          {"truncated", field_or(data, "truncated", false)}};
    if (input.contains("output_mode"))
        response["mode"] = input.at("output_mode");
    if (text_field(input, "output_mode") == "content") {
        response["content"] = content;
        response["numLines"] = count_lines(content);
    }
    return response;
}

} // namespace

json::value response_for(string_view tool, const json::object& input, string_view content,
                         const json::object& data) {
    if (tool == "Bash") {
        const bool is_silent = data.contains("stdout") && text_field(data, "stdout").empty();
        return json::object{{"stdout", is_silent ? "" : content},
                            {"stderr", ""},
                            {"interrupted", field_or(data, "interrupted", false)},
                            {"isImage", false}};
    }
    if (tool == "Read")
        return read_response(input, content, data);
    if (tool == "Write" || tool == "Edit")
        return change_response(tool, input, data);
    if (tool == "Glob" || tool == "Grep")
        return search_response(input, content, data);
    if (tool == "TodoWrite")
        return json::object{{"oldTodos", array_field(data, "old_todos")},
                            {"newTodos", array_field(input, "todos")}};
    json::array blocks; // As from an MCP server.
    blocks.emplace_back(json::object{{"type", "text"}, {"text", content}});
    return blocks;
}

std::string text_of(string_view tool, json::value response) {
    std::string text;
    for (const json::string* slot : texts_in(tool, response))
        text.append(text.empty() ? "" : "\n").append(*slot);
    return text;
}

json::value with_text(string_view tool, json::value response, string_view text) {
    if (lists_files(tool, response)) {
        json::object& fields = response.get_object();
        fields["numFiles"] = support::split_lines(text).size();
        fields["filenames"] = lines_of(text);
        return response;
    }
    if (json::object* fields = response.if_object(); fields && tool == "Grep")
        (*fields)["filenames"].emplace_array(); // Beside `content` they are not shown.
    const text_slots slots = texts_in(tool, response);
    if (slots.empty() && tool == "Bash" && response.is_object())
        response.get_object()["stdout"] = text;

    // If the number of lines is unchanged, each returns to its field. Otherwise the main text gets
    // them all.
    std::size_t lines = 0;
    for (const json::string* slot : slots)
        lines += count_lines(*slot);
    const bool lines_agree = lines == count_lines(text);
    const auto main = std::ranges::max_element(slots, {}, &json::string::size);
    for (json::string* slot : slots) {
        if (lines_agree)
            *slot = take_lines(text, count_lines(*slot));
        else
            *slot = slot == *main ? text : "";
    }
    return response;
}

std::optional<std::string> content_for(string_view tool, const json::value& response,
                                       const json::object& data) {
    if (!find_tool(tool))
        return text_of(tool, response);
    const json::object* fields = response.if_object();
    const char* main_key = tool == "Bash" ? "stdout" : tool == "Read" ? "file" : "filenames";
    if (!fields || !fields->contains(main_key))
        return std::nullopt;
    std::string text = text_of(tool, response);
    if (tool != "Read" || !data.contains("start_line"))
        return text;
    std::string numbered;
    auto number = field_or<std::size_t>(data, "start_line");
    for (const string_view line : support::split_lines(text))
        numbered += fmt::format("{}{}\t{}", numbered.empty() ? "" : "\n", number++, line);
    return numbered;
}

} // namespace belay::claude
