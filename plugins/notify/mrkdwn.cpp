#include "mrkdwn.hpp"

#include "message.hpp"
#include "support/text/text.hpp"

#include <algorithm>
#include <cctype>

namespace belay::notify {
namespace {

constexpr std::string_view slack_fence = "```";

/// How many of this character the text begins with.
std::size_t run_of(char letter, std::string_view text) {
    return std::min(text.find_first_not_of(letter), text.size());
}

/// The length of the code span that the text begins with, or of its backticks if none closes it.
std::size_t code_span_size(std::string_view text) {
    const std::size_t ticks = run_of('`', text);
    const std::size_t end = text.find(text.substr(0, ticks), ticks);
    return end == text.npos ? ticks : end + ticks;
}

/// Slack opens or closes a block at three backticks anywhere in a line.
std::string without_fences(std::string_view code) {
    std::string text(code);
    for (std::size_t at = 0; (at = text.find(slack_fence, at)) != text.npos;)
        text.insert(++at, zero_width_space);
    return text;
}

/// The length of the strong emphasis that the text begins with, or 0.
std::size_t strong_size(std::string_view text) {
    if (!text.starts_with("**") || text.size() < 5 || text[2] == ' ' || text[2] == '/')
        return 0;
    const std::size_t end = text.find("**", 3);
    return end == text.npos || text[end - 1] == ' ' ? 0 : end + 2;
}

/// `bold` is Slack's mark for it, or nothing in text that is bold already.
std::string convert_prose(std::string_view rest, std::string_view bold = "*") {
    std::string text;
    while (!rest.empty()) {
        std::size_t size = 1;
        if (rest[0] == '\\' && rest.size() > 1 &&
            std::ispunct(static_cast<unsigned char>(rest[1]))) {
            size = 2;
            text += rest[1];
            if (rest[1] == '`')
                text += zero_width_space;
        } else if (rest[0] == '`') {
            size = code_span_size(rest);
            text += without_fences(rest.substr(0, size));
        } else if (const std::size_t strong = strong_size(rest)) {
            size = strong;
            text.append(bold).append(convert_prose(rest.substr(2, size - 4), "")).append(bold);
        } else {
            text += rest[0];
        }
        rest.remove_prefix(size);
    }
    return text;
}

std::string convert_line(std::string_view line) {
    const std::size_t indent = run_of(' ', line);
    const std::string_view body = line.substr(indent);
    if (const std::size_t level = run_of('#', body); level > 0 && body.substr(level, 1) == " ")
        return '*' + convert_prose(support::trim(body.substr(level)), "") + '*';
    if (body.starts_with("- ") || body.starts_with("* "))
        return std::string(indent, ' ') + "• " + convert_prose(body.substr(2));
    return convert_prose(line);
}

} // namespace

std::string to_mrkdwn(std::string_view markdown) {
    std::string text;
    std::size_t open_ticks = 0; // Of the fence that is open.
    std::size_t margin = 0;
    for (const std::string_view line : support::split_lines(markdown)) {
        const std::string_view body = support::trim(line);
        const std::size_t ticks = run_of('`', body);
        if (open_ticks == 0 && ticks >= 3 && body.find('`', ticks) == body.npos) {
            open_ticks = ticks;
            margin = run_of(' ', line);
            text += slack_fence;
        } else if (open_ticks == 0) {
            text += convert_line(line);
        } else if (ticks >= open_ticks && ticks == body.size()) {
            open_ticks = 0;
            text += slack_fence;
        } else {
            text += without_fences(line.substr(std::min(margin, run_of(' ', line))));
        }
        text += '\n';
    }
    return open_ticks > 0 ? text.append(slack_fence) : text;
}

} // namespace belay::notify
