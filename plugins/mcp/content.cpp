#include "content.hpp"

#include "protocol.hpp"

#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace belay::mcp {
namespace {

constexpr std::size_t max_label_bytes = 300; // A data: URI holds a whole file.
constexpr int max_values_compared = 200;

/// The values of whichever of these keys are present, each after a comma.
std::string details(const json::object& holder, std::initializer_list<std::string_view> keys) {
    std::string text;
    for (const std::string_view key : keys)
        if (!text_field(holder, key).empty())
            text += ", " + support::shorten(text_field(holder, key), max_label_bytes);
    return text;
}

std::string_view base64_in(const json::object& block) {
    const std::string_view blob = text_field(object_field(block, "resource"), "blob");
    return blob.empty() ? text_field(block, "data") : blob;
}

std::string describe(const json::object& block) {
    const std::string type = support::shorten(text_field(block, "type"), max_label_bytes);
    if (type == "text")
        return std::string(text_field(block, "text"));
    if (type == "resource_link")
        return fmt::format("[link{}]", details(block, {"uri", "name", "mimeType", "description"}));

    const json::object& holder = type == "resource" ? object_field(block, "resource") : block;
    const std::string label = type + details(holder, {"uri", "mimeType"});
    if (holder.contains("text"))
        return fmt::format("[{}]\n{}", label, text_field(holder, "text"));
    const std::string_view encoded = base64_in(block);
    if (encoded.empty())
        return fmt::format("[{}: not shown]", label);
    const std::size_t bytes = (encoded.find_last_not_of('=') + 1) * 3 / 4;
    return fmt::format("[{}, {}: not shown]", label, support::count_of(bytes, "byte"));
}

/// Whether the text contains every scalar in the value. False once `budget` runs out.
bool contains_all_scalars(const json::value& value, std::string_view text, int& budget) {
    if (const json::object* members = value.if_object())
        return std::ranges::all_of(*members, [&](const auto& member) {
            return contains_all_scalars(member.value(), text, budget);
        });
    if (const json::array* items = value.if_array())
        return std::ranges::all_of(
            *items, [&](const auto& item) { return contains_all_scalars(item, text, budget); });
    const std::string sought = support::as_text(value);
    const std::boyer_moore_horspool_searcher searcher(sought.begin(), sought.end());
    return --budget >= 0 &&
           (sought.empty() || std::search(text.begin(), text.end(), searcher) != text.end());
}

/// Servers repeat their structured content as text: whole, or without an object around it.
bool is_repeated(const json::value& structured, const json::array& blocks,
                 const std::string& text) {
    const auto parsed = support::parse_json(text);
    const json::object* wrapper = structured.if_object();
    if (parsed && (*parsed == structured ||
                   (wrapper && wrapper->size() == 1 && *parsed == wrapper->begin()->value())))
        return true;
    int budget = max_values_compared;
    return !text.empty() &&
           contains_all_scalars(structured, text + support::to_json_text(blocks), budget);
}

std::string without_binaries(std::string text, const json::array& blocks) {
    for (const json::value& block : blocks) {
        const std::string_view encoded = block.is_object() ? base64_in(block.get_object()) : "";
        if (encoded.size() > max_label_bytes)
            if (const std::size_t place = text.find(encoded); place != text.npos)
                text.replace(place, encoded.size(), "[not shown]");
    }
    return text;
}

} // namespace

tool_result read_tool_result(const json::object& given) {
    const json::array& blocks = array_field(given, "content");
    std::vector<std::string> parts;
    if (const std::string_view bare = text_field(given, "content"); !bare.empty())
        parts.emplace_back(bare); // Not valid MCP, but better than an empty result.
    for (const json::value& block : blocks)
        parts.push_back(block.is_object() ? describe(block.get_object())
                                          : support::to_json_text(block));
    tool_result converted{.content = fmt::to_string(fmt::join(parts, "\n")),
                          .is_error = any_field(given, "isError") == true};

    const json::value& structured = any_field(given, "structuredContent");
    if (structured.is_null())
        return converted;
    converted.data["structuredContent"] = structured;
    if (!is_repeated(structured, blocks, converted.content))
        converted.content += (converted.content.empty() ? "" : "\n") +
                             without_binaries(support::to_json_text(structured), blocks);
    return converted;
}

} // namespace belay::mcp
