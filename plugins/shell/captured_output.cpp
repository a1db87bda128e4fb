#include "captured_output.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace belay::shell {

void captured_output::append(std::string_view bytes) {
    size_ += bytes.size();
    const std::string_view first = bytes.substr(0, limit_ - head_.size());
    head_ += first;
    tail_ += bytes.substr(first.size());
    if (tail_.size() > 2 * limit_)
        tail_.erase(0, tail_.size() - limit_);
}

std::string captured_output::text() const {
    if (size_ <= 2 * limit_)
        return head_ + tail_;
    std::string_view head = head_;
    std::string_view tail = std::string_view(tail_).substr(tail_.size() - limit_);
    if (const std::size_t end = head.rfind('\n'); end != head.npos && end >= limit_ / 2)
        head = head.substr(0, end + 1);
    if (const std::size_t end = tail.find('\n'); end < limit_ / 2)
        tail.remove_prefix(end + 1);
    return fmt::format("{}{}[{} bytes left out]\n{}", head, head.ends_with('\n') ? "" : "\n",
                       size_ - head.size() - tail.size(), tail);
}

} // namespace belay::shell
