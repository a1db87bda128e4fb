#include "live_output.hpp"

#include "support/text/text.hpp"

#include <utility>

namespace belay::shell {
namespace {

constexpr std::size_t max_line_bytes = 1000;
constexpr std::size_t max_message_bytes = 4000;

void keep_newest_lines(std::string& lines) {
    if (lines.size() > max_message_bytes)
        lines.erase(0, lines.find('\n', lines.size() - max_message_bytes) + 1);
}

} // namespace

void live_output::append(std::string_view bytes) {
    while (!bytes.empty()) {
        const std::size_t end = bytes.find('\n');
        const std::string_view part = bytes.substr(0, end);
        is_line_too_long_ = is_line_too_long_ || line_.size() + part.size() > max_line_bytes;
        if (!is_line_too_long_)
            line_ += part;
        if (end == std::string_view::npos)
            return;
        end_line();
        bytes.remove_prefix(end + 1);
    }
}

void live_output::end_line() {
    is_in_pem_ = is_in_pem_ || line_.find("-----BEGIN ") != std::string::npos;
    if (!is_in_pem_ && !is_line_too_long_)
        lines_.append(line_).push_back('\n');
    is_in_pem_ = is_in_pem_ && line_.find("-----END ") == std::string::npos;
    if (lines_.size() > 2 * max_message_bytes)
        keep_newest_lines(lines_);
    line_.clear();
    is_line_too_long_ = false;
}

std::string live_output::take() {
    keep_newest_lines(lines_);
    return support::valid_utf8(std::exchange(lines_, {}));
}

} // namespace belay::shell
