#include "model/call_markup.hpp"

#include "support/text/ascii.hpp"
#include "support/text/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace belay::model {
namespace {

/// What begins a call in the chat templates, in lower case and with no spaces.
constexpr auto call_markers = std::to_array<std::string_view>({"<tool_call",
                                                               "<|tool_call",
                                                               ":tool_call>",
                                                               "<toolcall",
                                                               "<tool_use>",
                                                               "tool▁call",
                                                               "[tool_call",
                                                               "[tool_request]",
                                                               "<function=",
                                                               "<function_call",
                                                               "<start_function_call>",
                                                               "invokename=",
                                                               "to=functions.",
                                                               "<|python_tag|>",
                                                               "<|python_start|>",
                                                               "<|action_start|>",
                                                               "<|start_action|>",
                                                               "<|function_call",
                                                               "✿function✿",
                                                               "functools[{"});

bool has_part(std::string_view text, std::string_view part) {
    return text.find(part) != text.npos;
}

/// The text without the parts between two `quote`s, except for one that begins or ends the text.
std::string without_quoted(std::string_view text, std::string_view quote) {
    text = support::trim(text);
    std::string kept;
    for (std::size_t start = 0; start < text.size();) {
        const std::size_t open = std::min(text.find(quote, start), text.size());
        const std::size_t inside = std::min(open + quote.size(), text.size());
        const std::size_t close = std::min(text.find(quote, inside), text.size());
        kept += text.substr(start, open - start);
        start = close + quote.size();
        const bool is_first = open == 0;
        const bool is_last = start >= text.size();
        // An inline span is a mention, unless it is all there is or never closes.
        if (quote.size() > 1 ? is_first || is_last : (is_first && is_last) || close == text.size())
            kept += text.substr(inside, close - inside);
    }
    return kept;
}

std::string without_spaces(std::string_view text) {
    std::string packed;
    for (const char byte : text)
        if (static_cast<unsigned char>(byte) > ' ')
            packed += support::lower_case(byte);
    return packed;
}

bool begins_or_ends_as_code(std::string_view packed) {
    return packed.starts_with('<') || packed.starts_with('{') || packed.starts_with("[{") ||
           packed.starts_with("json{") || packed.ends_with('>') || packed.ends_with('}') ||
           packed.ends_with("}]");
}

bool follows_marker(std::string_view packed, std::string_view marker, std::string_view name) {
    constexpr std::size_t reach = 40;
    for (auto at = packed.find(marker); at != packed.npos; at = packed.find(marker, at + 1)) {
        const std::string_view next = packed.substr(at + marker.size(), reach + name.size());
        if (has_part(next, name) && next.find_first_of("{<(") != next.npos)
            return true;
    }
    return false;
}

bool is_json_call(std::string_view packed, std::string_view name) {
    const auto has_key = [&](std::string_view key) {
        return has_part(packed, fmt::format(R"({}":)", key));
    };
    const auto names_tool = [&](std::string_view key) {
        return has_part(packed, fmt::format(R"({}":"{}")", key, name)) ||
               has_part(packed, fmt::format(R"({}":"functions.{}")", key, name));
    };
    return std::ranges::any_of(std::array{"name", "\"tool", "\"function", "\"action"},
                               names_tool) &&
           std::ranges::any_of(std::array{"\"arguments", "\"parameters", "\"args", "input"},
                               has_key);
}

/// `name{"field": …}`, `[name(field=…)]` or `<name><field>…</name>`, at the text's end.
bool is_bare_call(std::string_view packed, std::string_view name, const json::value& schema) {
    if (packed.ends_with(fmt::format("[{}()]", name)) ||
        packed.ends_with(fmt::format("tool_calls{}{{}}", name)))
        return true;
    if (!schema.is_object())
        return false;
    return std::ranges::any_of(object_field(schema.get_object(), "properties"), [&](auto& field) {
        const std::string key = support::lower_case(field.key());
        const std::string python = fmt::format("{}({}=", name, key);
        return (packed.ends_with('}') &&
                has_part(packed, fmt::format(R"({}{{"{}":)", name, key))) ||
               (packed.ends_with(")]") && has_part(packed, "[" + python)) ||
               (packed.ends_with(')') &&
                (packed.starts_with(python) ||
                 (has_part(packed, "tool_code") && has_part(packed, python)))) ||
               (packed.ends_with(fmt::format("</{}>", name)) &&
                has_part(packed, fmt::format("<{}><{}>", name, key)));
    });
}

} // namespace

bool has_call_markup(std::string_view text, std::span<const tool_offer> tools) {
    const std::string packed = without_spaces(without_quoted(without_quoted(text, "```"), "`"));
    const bool is_code = begins_or_ends_as_code(packed);
    std::vector<std::string_view> markers;
    std::ranges::copy_if(call_markers, std::back_inserter(markers),
                         [&](std::string_view marker) { return has_part(packed, marker); });

    return std::ranges::any_of(tools, [&](const tool_offer& tool) {
        const std::string name = support::lower_case(tool.name);
        const auto begins_call = [&](std::string_view marker) {
            return is_code || follows_marker(packed, marker, name);
        };
        return std::ranges::any_of(markers, begins_call) ||
               (is_code && is_json_call(packed, name)) ||
               is_bare_call(packed, name, tool.input_schema);
    });
}

} // namespace belay::model
