#include "notebook.hpp"

#include <fmt/core.h>

namespace belay::files {
namespace {

constexpr std::size_t max_output_bytes = 1500;
constexpr std::size_t min_encoded_bytes = 200;

/// The JSON string at the start of the text, with its quotes.
std::string_view leading_string(std::string_view text) {
    std::size_t end = 1;
    while (end < text.size() && text[end] != '"')
        end += text[end] == '\\' ? 2 : 1;
    return text.substr(0, end + 1);
}

bool is_base64_string(std::string_view quoted) {
    constexpr std::string_view alphabet =
        "\"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=\\";
    return quoted.size() >= min_encoded_bytes && quoted.find_first_not_of(alphabet) == quoted.npos;
}

} // namespace

std::optional<std::string> notebook_filter::filter(std::string_view line) {
    const bool is_surplus = output_depth_ && output_bytes_ > max_output_bytes && !is_output_wanted_;
    bool leaves_output = false;
    std::string shown;
    while (!line.empty()) {
        const bool is_string = line.starts_with('"');
        const std::string_view token = is_string ? leading_string(line) : line.substr(0, 1);
        line.remove_prefix(token.size());
        if (is_string)
            follows_output_key_ = token == R"("outputs")" || token == R"("attachments")";
        else
            read_punctuation(token.front());
        leaves_output = leaves_output || !output_depth_;
        if (output_depth_ && is_base64_string(token))
            shown += fmt::format("\"[{}{}\"", token.size() - 2, omitted_data_mark);
        else
            shown += token;
    }
    output_bytes_ = leaves_output ? 0 : output_bytes_ + shown.size();
    if (is_surplus && !leaves_output)
        return std::nullopt;
    return shown;
}

void notebook_filter::read_punctuation(char mark) {
    if (mark == '[' || mark == '{') {
        if (follows_output_key_ && !output_depth_)
            output_depth_ = depth_;
        ++depth_;
    } else if ((mark == ']' || mark == '}') && --depth_ == output_depth_) {
        output_depth_.reset();
        is_output_wanted_ = false;
    }
    follows_output_key_ = follows_output_key_ && (mark == ':' || mark == ' ');
}

} // namespace belay::files
