// A command's output, in bounded memory.
#pragma once

#include <string>
#include <string_view>

namespace belay::shell {

/// Keeps the start and the end, where the first error and the summary are.
class captured_output {
public:
    explicit captured_output(std::size_t bytes_at_each_end) : limit_(bytes_at_each_end) {}

    void append(std::string_view bytes);

    /// Of all that was appended.
    std::size_t size() const { return size_; }

    /// What is kept, with a line that says how much is not. Lines stay whole where they can.
    std::string text() const;

private:
    std::size_t limit_;
    std::size_t size_ = 0;
    std::string head_;
    std::string tail_;
};

} // namespace belay::shell
