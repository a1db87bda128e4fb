#include "model/call_markup.hpp"

#include "support/text/ascii.hpp"
#include "support/text/names.hpp"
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
                                                               "<|tools_prefix|>",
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

/// The length of the punctuation and filler words at the text's start, such as `","arguments":{"`.
std::size_t filler_length(std::string_view packed) {
    constexpr auto words = std::to_array<std::string_view>(
        {"arguments", "args", "parameters", "action", "input", "json", "tool_name", "with"});
    if (packed.substr(0, 1).find_first_of(R"("':,[{<>/)") == 0)
        return 1;
    const auto word = std::ranges::find_if(words, [&](auto w) { return packed.starts_with(w); });
    return word == words.end() ? 0 : word->size();
}

/// Whether the text begins with filler and then an object whose first key, in quotes, is one of
/// the tool's fields.
bool begins_with_input(std::string_view packed, const tool_offer& tool) {
    if (!tool.input_schema.is_object() || packed.starts_with(R"(":)")) // That is a config's key.
        return false;
    const json::object& fields = object_field(tool.input_schema.get_object(), "properties");
    for (std::size_t step = 1; step != 0; packed.remove_prefix(step)) {
        for (const auto& field : fields)
            if (const std::string key = support::lower_case(field.key());
                packed.starts_with(fmt::format(R"({{"{}":)", key)) ||
                packed.starts_with(fmt::format("{{'{}':", key)))
                return true;
        step = filler_length(packed);
    }
    return false;
}

/// Whether the tool's exact name is followed by its input, however the two are joined:
/// `name{"field":`, `name with arguments {"field":`, `'name', 'arguments': {'field':`.
bool has_name_and_input(std::string_view text, const tool_offer& tool) {
    constexpr std::size_t reach = 160;
    for (auto at = text.find(tool.name); at != text.npos; at = text.find(tool.name, at + 1)) {
        const std::string_view rest = text.substr(at + tool.name.size(), reach);
        const bool is_word =
            at == 0 || (!support::is_name_character(text[at - 1]) && text[at - 1] != '.');
        // Where a server has removed the special tokens, nothing separates the three parts.
        if ((is_word || rest.starts_with('{')) && begins_with_input(without_spaces(rest), tool))
            return true;
    }
    return false;
}

/// `[name(field=…)]`, `<name field=…/>` or `<name><field>…</name>` at the text's end. What could
/// also be a line of a program, such as `name(field=…)`, must begin the text too.
bool is_bare_call(std::string_view packed, std::string_view name, const json::value& schema) {
    if (packed.ends_with(fmt::format("[{}()]", name)) ||
        packed.ends_with(fmt::format("tool_calls{}{{}}", name)))
        return true;
    if (!schema.is_object())
        return false;
    return std::ranges::any_of(object_field(schema.get_object(), "properties"), [&](auto& field) {
        const std::string key = support::lower_case(field.key());
        const std::string python = fmt::format("{}({}=", name, key);
        return packed.starts_with(fmt::format("call:{}{{{}:", name, key)) ||
               packed.starts_with(fmt::format(R"(functions.{}({{"{}":)", name, key)) ||
               (packed.ends_with(")]") && has_part(packed, "[" + python)) ||
               (packed.ends_with(')') &&
                (packed.starts_with(python) ||
                 (has_part(packed, "tool_code") && has_part(packed, python)))) ||
               (packed.ends_with("/>") && packed.starts_with(fmt::format("<{}{}=", name, key))) ||
               (packed.ends_with(fmt::format("</{}>", name)) &&
                has_part(packed, fmt::format("<{}><{}>", name, key)));
    });
}

/// Where the writer first says what it is about to do.
std::size_t find_intention(std::string_view text) {
    const std::string lower = support::lower_case(text);
    std::size_t first = text.npos;
    for (const std::string_view phrase :
         {"i will ", "i'll ", "i’ll ", "i need to ", "i am going to ", "i'm going to ", "we will ",
          "we'll ", "we need to ", "let me ", "let's "}) {
        std::size_t at = lower.find(phrase);
        while (at != text.npos && at > 0 && support::is_name_character(lower[at - 1]))
            at = lower.find(phrase, at + 1);
        first = std::min(first, at);
    }
    return first;
}

} // namespace

bool announces_call(std::string_view text, std::span<const tool_offer> tools) {
    const std::size_t start = find_intention(text);
    if (start == text.npos)
        return false;
    const std::string packed = without_spaces(text.substr(start));
    return std::ranges::any_of(tools, [&](const tool_offer& tool) {
        return is_json_call(packed, support::lower_case(tool.name)) ||
               has_name_and_input(text.substr(start), tool);
    });
}

bool has_call_markup(std::string_view text, std::span<const tool_offer> tools) {
    const std::string unquoted = without_quoted(without_quoted(text, "```"), "`");
    const std::string packed = without_spaces(unquoted);
    const bool ends_as_object =
        packed.ends_with('}') || packed.ends_with("}]") || packed.ends_with('>');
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
               (ends_as_object && has_name_and_input(unquoted, tool)) ||
               is_bare_call(packed, name, tool.input_schema);
    });
}

bool has_call_in_answer(std::string_view text, std::span<const tool_offer> tools) {
    text = support::trim(text);
    const bool ends_with_example =
        text.ends_with("```") && !text.starts_with("```") && !announces_call(text, tools);
    // A code block counts as an example once text follows it.
    return has_call_markup(fmt::format("{}{}", text, ends_with_example ? "." : ""), tools);
}

} // namespace belay::model
