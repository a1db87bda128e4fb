#include "line_reader.hpp"

#include "support/fs/regular_file.hpp"
#include "support/text/text.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace belay::files {
namespace {

constexpr std::size_t read_bytes = 65536;

/// Gives the new size.
std::size_t drop_carriage_returns(char* text, std::size_t size) {
    std::size_t kept = std::min(std::string_view(text, size).find('\r'), size);
    for (std::size_t at = kept; at < size; ++at)
        if (text[at] != '\r' || at + 1 == size || text[at + 1] != '\n')
            text[kept++] = text[at];
    return kept;
}

} // namespace

bool starts_as_binary(std::string_view start) {
    const bool is_utf16 = start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF");
    return !is_utf16 && !support::check_is_text(start);
}

void line_reader::open(support::descriptor file) {
    file_ = std::move(file);
    filled_ = consumed_ = 0;
    at_start_ = true;
    exhausted_ = is_binary_ = has_cut_a_line_ = false;
}

result<void> line_reader::fill() {
    if (stop_.stop_requested())
        return fail("the call was stopped");
    const std::size_t goal = filled_ + read_bytes;
    buffer_.resize(std::max(buffer_.size(), goal));
    while (filled_ < goal && !exhausted_) {
        const ssize_t count =
            TEMP_FAILURE_RETRY(::read(file_.get(), buffer_.data() + filled_, goal - filled_));
        if (count < 0)
            return failure{support::last_error()};
        filled_ += count;
        exhausted_ = count == 0;
    }
    const std::string_view start(buffer_.data(), filled_);
    result<void> is_text = at_start_ ? support::check_is_text(start) : result<void>();
    is_binary_ = !is_text && starts_as_binary(start);
    return is_text;
}

/// Gives how many bytes of the buffer are whole lines.
result<std::size_t> line_reader::fill_to_line_end() {
    while (!exhausted_) {
        has_cut_a_line_ = has_cut_a_line_ || filled_ > max_line_bytes;
        filled_ = std::min(filled_, max_line_bytes);
        const std::size_t start = filled_;
        if (const auto filled = fill(); !filled)
            return filled.error();
        const auto end = std::string_view(buffer_.data() + start, filled_ - start).rfind('\n');
        if (!exhausted_ && end != std::string_view::npos)
            return start + end + 1;
    }
    return filled_;
}

result<std::string_view> line_reader::next_block() {
    filled_ -= consumed_;
    std::memmove(buffer_.data(), buffer_.data() + consumed_, filled_);
    const auto whole = fill_to_line_end();
    if (!whole)
        return whole.error();
    consumed_ = *whole;
    const std::string_view block(buffer_.data(), drop_carriage_returns(buffer_.data(), consumed_));
    return std::exchange(at_start_, false) ? support::without_bom(block) : block;
}

std::string_view take_line(std::string_view& block) {
    const std::string_view line = block.substr(0, block.find('\n'));
    block.remove_prefix(std::min(line.size() + 1, block.size()));
    return line;
}

} // namespace belay::files
