#include "transcript.hpp"

#include "support/claude/tools.hpp"
#include "support/fs/file.hpp"
#include "support/json/json_text.hpp"

#include <fmt/core.h>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <fstream>
#include <optional>
#include <utility>

namespace belay::command_hooks {
namespace {

json::object message(std::string_view role, json::value content) {
    json::object made{{"role", role}};
    made["content"] = std::move(content);
    return made;
}

json::object tool_use_block(const json::object& call) {
    const claude::tool* known = claude::find_belay_tool(text_field(call, "name"));
    const json::object& input = object_field(call, "input");
    return {{"type", "tool_use"},
            {"id", text_field(call, "id")},
            {"name", known ? known->name : text_field(call, "name")},
            {"input", known ? known->to_claude(input) : input}};
}

json::object assistant_message(const json::object& event) {
    json::array blocks;
    if (const std::string_view text = text_field(event, "text"); !text.empty())
        blocks.emplace_back(json::object{{"type", "text"}, {"text", text}});
    for (const json::value& call : array_field(event, "tool_calls"))
        blocks.emplace_back(tool_use_block(call.as_object()));

    const json::object& usage = object_field(event, "usage");
    const auto cached = field_or<std::int64_t>(usage, "cached_tokens");
    json::object made = message("assistant", std::move(blocks));
    made["model"] = text_field(event, "model");
    made["usage"] = {{"input_tokens", field_or<std::int64_t>(usage, "input_tokens") - cached},
                     {"cache_read_input_tokens", cached},
                     {"output_tokens", field_or<std::int64_t>(usage, "output_tokens")}};
    return made;
}

/// The `message` of the transcript's line for an event; none if it has no line.
std::optional<json::object> message_for(const json::object& event) {
    const std::string_view type = text_field(event, "type");
    if (type == "prompt" || type == "context")
        return message("user", json::string(text_field(event, "text")));
    if (type == "assistant")
        return assistant_message(event);
    if (type != "tool_result")
        return std::nullopt;
    json::array blocks;
    blocks.emplace_back(json::object{{"type", "tool_result"},
                                     {"tool_use_id", text_field(event, "call_id")},
                                     {"content", text_field(event, "content")},
                                     {"is_error", field_or(event, "is_error", false)}});
    return message("user", std::move(blocks));
}

/// How far the journal has been read, and the last line's id.
struct bookmark {
    std::streamoff offset = 0;
    std::string uuid;
};

std::string line_for(const json::object& event, std::string_view cwd, bookmark& place) {
    std::optional<json::object> said = message_for(event);
    if (!said)
        return {};
    const std::string_view session = text_field(event, "session_id");
    const std::string parent = std::exchange(
        place.uuid, fmt::format("{}-{}", session, field_or<std::int64_t>(event, "seq")));
    json::object line{{"type", text_field(*said, "role")},
                      {"uuid", place.uuid},
                      {"parentUuid", nullptr},
                      {"sessionId", session},
                      {"timestamp", text_field(event, "time")},
                      {"cwd", cwd}};
    if (!parent.empty())
        line["parentUuid"] = parent;
    if (text_field(event, "type") == "context")
        line["isMeta"] = true;
    line["message"] = std::move(*said);
    return support::to_json_text(line) + '\n';
}

} // namespace

result<void> update_transcript(const std::filesystem::path& transcript,
                               const std::filesystem::path& journal, std::string_view cwd) {
    const support::descriptor file(
        ::open(transcript.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600));
    if (!file || ::flock(file.get(), LOCK_EX) != 0)
        return fail("cannot write {}: {}", transcript.native(), support::last_error());
    if (journal.empty())
        return {};

    const auto bookmark_file = std::filesystem::path(transcript).replace_extension("bookmark");
    bookmark place;
    std::ifstream(bookmark_file) >> place.offset >> place.uuid;
    std::ifstream events(journal);
    if (!events.seekg(place.offset))
        return fail("cannot read {}: {}", journal.native(), support::last_error());

    // A line with no newline is still being written.
    for (std::string text; std::getline(events, text) && !events.eof();) {
        const auto event = support::parse_json_object(text, 2 * support::max_json_depth);
        const std::string line = event ? line_for(*event, cwd, place) : "";
        if (const auto written = support::write_all(file.get(), line); !written)
            return fail("cannot write {}: {}", transcript.native(), written.error().message);
        place.offset += std::ssize(text) + 1;
    }
    std::ofstream(bookmark_file) << place.offset << ' ' << place.uuid << '\n';
    return {};
}

} // namespace belay::command_hooks
