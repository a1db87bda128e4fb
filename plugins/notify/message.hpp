// The text that goes to a chat channel, and the error when a post fails.
#pragma once

#include <belay/http.hpp>

namespace belay::notify {

/// Mattermost takes 16,383 characters in one post, and Slack 40,000.
inline constexpr std::size_t max_message_bytes = 12000;

/// An invisible character that stops text from being parsed as markup.
inline constexpr std::string_view zero_width_space = "\u200B";

struct chat_text {
    std::string text;
    bool was_cut = false;
};

/// Escapes the text for Slack and Mattermost, so that it mentions nobody and no link in it hides
/// its address.
chat_text escape_for_chat(std::string_view text);

/// What to post for a `result` event. Only an answer has passed the Stop hooks, so no other outcome
/// includes the model's text.
std::string describe_result(const json::object& event);

/// Why the post failed, with no part of the URL, which is the channel's credential.
std::string describe_failure(const http_response& response, std::string_view url);

} // namespace belay::notify
