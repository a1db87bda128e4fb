#include "plugin/frame.hpp"

#include <cstring>

namespace belay::plugin {
namespace {

constexpr std::uint32_t frame_mark = 0xBE1A7F00;
constexpr std::uint64_t max_text_bytes = std::uint64_t{256} << 20;

struct header {
    std::uint32_t mark;
    std::uint16_t type;
    std::uint16_t flags;
    std::uint64_t id;
    std::uint32_t number;
    std::array<std::uint32_t, 3> sizes;
};

} // namespace

void append_frame(std::string& out, const frame& added) {
    header head{frame_mark,   static_cast<std::uint16_t>(added.type),
                added.flags,  added.id,
                added.number, {}};
    for (std::size_t index = 0; index < head.sizes.size(); ++index)
        head.sizes[index] = static_cast<std::uint32_t>(added.texts[index].size());
    out.append(reinterpret_cast<const char*>(&head), sizeof head);
    for (const std::string_view text : added.texts)
        out += text;
}

void frame_reader::feed(std::string_view bytes) {
    bytes_.erase(0, taken_).append(bytes);
    taken_ = 0;
}

result<std::optional<frame>> frame_reader::next() {
    std::string_view rest = std::string_view(bytes_).substr(taken_);
    header head{};
    if (rest.size() < sizeof head)
        return std::optional<frame>();
    std::memcpy(&head, rest.data(), sizeof head);
    rest.remove_prefix(sizeof head);

    const std::uint64_t size = std::uint64_t{head.sizes[0]} + head.sizes[1] + head.sizes[2];
    if (head.mark != frame_mark || head.type > static_cast<std::uint16_t>(frame_type::log) ||
        size > max_text_bytes)
        return fail("something else wrote to its channel");
    if (rest.size() < size)
        return std::optional<frame>();

    frame whole{static_cast<frame_type>(head.type), head.id, {}, head.number, head.flags};
    for (std::size_t index = 0; index < head.sizes.size(); ++index) {
        whole.texts[index] = rest.substr(0, head.sizes[index]);
        rest.remove_prefix(head.sizes[index]);
    }
    taken_ += sizeof head + size;
    return std::optional(whole);
}

} // namespace belay::plugin
