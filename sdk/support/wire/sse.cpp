#include "support/wire/sse.hpp"

#include "support/text/text.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

namespace belay::support {

result<std::vector<sse_event>> sse_parser::feed(std::string_view bytes) {
    const auto ends_line = [](char byte) { return byte == '\n' || byte == '\r'; };
    std::vector<sse_event> events;
    while (!bytes.empty()) {
        if (std::exchange(after_cr_, false) && bytes.front() == '\n') {
            bytes.remove_prefix(1);
            continue;
        }
        const std::size_t length = std::ranges::find_if(bytes, ends_line) - bytes.begin();
        if (event_.data.size() + line_.size() + length > max_event_bytes_)
            return fail("a server-sent event is longer than {} bytes", max_event_bytes_);
        line_.append(bytes.substr(0, length));
        if (length == bytes.size())
            break;
        after_cr_ = bytes[length] == '\r';
        bytes.remove_prefix(length + 1);

        if (!line_.empty())
            read_field();
        else if (auto event = take_event())
            events.push_back(std::move(*event));
    }
    return events;
}

std::optional<sse_event> sse_parser::finish() {
    read_field();
    return take_event();
}

void sse_parser::read_field() {
    const std::string_view line = std::exchange(first_line_, false) ? without_bom(line_) : line_;
    const std::string_view name = line.substr(0, line.find(':'));
    std::string_view value = line.substr(std::min(name.size() + 1, line.size()));
    if (value.starts_with(' '))
        value.remove_prefix(1);
    if (name == "event")
        event_.type = value;
    else if (name == "data")
        event_.data.append(value).push_back('\n');
    else if (name == "id")
        id_ = value;
    else if (unsigned delay = 0;
             name == "retry" &&
             std::from_chars(value.begin(), value.end(), delay).ec == std::errc())
        retry_ms_ = delay;
    line_.clear();
}

std::optional<sse_event> sse_parser::take_event() {
    sse_event event = std::exchange(event_, {});
    last_id_ = id_;
    if (trim(event.data).empty())
        return std::nullopt;
    event.data.pop_back();
    return event;
}

} // namespace belay::support
