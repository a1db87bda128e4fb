// The input is what a worker writes to the host: once as bytes on the channel, and once as the text
// of an answer.
#include "plugin/answer.hpp"
#include "plugin/frame.hpp"
#include "plugin/library.hpp"
#include "plugin/listing.hpp"
#include "support/json/json_text.hpp"
#include "tests/fuzz/fuzzing.hpp"

namespace belay::fuzz {
namespace {

/// The frames, serialized again, and whether malformed bytes follow them.
std::pair<std::string, bool> read_frames(const std::vector<std::string_view>& pieces) {
    plugin::frame_reader reader;
    std::string written;
    for (const std::string_view piece : pieces) {
        reader.feed(piece);
        auto next = reader.next();
        for (; next && *next; next = reader.next())
            plugin::append_frame(written, **next);
        if (!next)
            return {written, true};
    }
    return {written, false};
}

void check_channel(std::string_view input) {
    std::string bytes;
    plugin::append_frame(bytes, {plugin::frame_type::answered, 1, {input}});
    const std::size_t first_frame = bytes.size();
    bytes += input;

    const auto whole = read_frames({bytes});
    require(whole.first.size() >= first_frame && bytes.starts_with(whole.first),
            "frames are written as they were read");
    require(whole == read_frames(pieces_of(bytes)), "no split changes a frame");
}

void check_answer(const std::string& text) {
    if (const auto described = plugin::read_description(text))
        require(plugin::read_description(plugin::write_description(*described)).has_value(),
                "a worker can pass a description on");
    if (const auto answer = plugin::read_answer("listing", text))
        for (const plugin::listed_tool& tool : plugin::read_listing(*answer, {}).tools)
            require(tool.entry.timeout.count() > 0, "a timeout is positive");
    for (const char* shape : {"tool", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"})
        if (const auto answer = plugin::read_answer(shape, text))
            require(plugin::read_answer(shape, support::to_json_text(*answer)).has_value(),
                    "a worker can pass an answer on", shape);
}

} // namespace

void check(std::string_view input) {
    check_channel(input);
    check_answer(std::string(input));
}

} // namespace belay::fuzz
