#include "message.hpp"

#include "support/text/ascii.hpp"
#include "support/text/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

namespace belay::notify {
namespace {

using std::string_view;

constexpr string_view cut_notice = "\n[cut: the message was too long]";

bool is_alphanumeric(char byte) {
    return std::isalnum(static_cast<unsigned char>(byte)) != 0;
}

/// Mattermost takes any @name as a mention. An email address or an image digest is not one, and
/// must stay unchanged so that it can be copied.
bool begins_mention(char before, string_view after) {
    const auto begins_with = [&](string_view name) {
        return support::lower_case(after.substr(0, name.size())) == name;
    };
    if (std::ranges::any_of(std::array{"here", "channel", "everyone", "all"}, begins_with))
        return true;
    return !is_alphanumeric(before) && !after.empty() &&
           (is_alphanumeric(after.front()) || after.front() == '_');
}

/// Markdown's `[words](address)` and `[name]: address`.
bool ends_link_text(string_view after) {
    return after.starts_with('(') || after.starts_with(':');
}

std::string escape(string_view text) {
    std::string escaped;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char byte = text[at];
        const string_view after = text.substr(at + 1);
        if (byte == '&')
            escaped += "&amp;";
        else if (byte == '<')
            escaped += "&lt;";
        else if (byte == '>')
            escaped += "&gt;";
        else
            escaped += byte;
        if ((byte == '@' && begins_mention(at > 0 ? text[at - 1] : ' ', after)) ||
            (byte == ']' && ends_link_text(after)))
            escaped += zero_width_space;
    }
    return escaped;
}

std::string describe_refusal(const json::object& refusal) {
    const string_view by = text_field(refusal, "by");
    if (by == "model")
        return "the model declined the task";
    const string_view tool = text_field(refusal, "tool");
    return fmt::format("{} refused {}: {}", by, tool.empty() ? "the run" : tool,
                       text_field(refusal, "reason"));
}

/// The text with "…" for each word that could be a part of the URL.
std::string without_address(string_view text, string_view url) {
    url.remove_prefix(url.find("//") + 2);
    const string_view host = url.substr(0, url.find_first_of(":/?", 1));
    std::string kept;
    while (!text.empty()) {
        const string_view word = text.substr(0, text.find(' '));
        text.remove_prefix(std::min(word.size() + 1, text.size()));
        const bool may_reveal_url = word.find_first_of("/@") != word.npos ||
                                    word.find(host) != word.npos ||
                                    (word.size() > 3 && url.find(word) != url.npos);
        kept.append(kept.empty() ? "" : " ").append(may_reveal_url ? "…" : word);
    }
    return kept;
}

} // namespace

chat_text escape_for_chat(string_view text) {
    std::string lines;
    for (const string_view line :
         support::split_lines(support::utf8_prefix(text, 2 * max_message_bytes)))
        lines.append(lines.empty() ? "" : "\n").append(line);
    std::string escaped = escape(support::printable(lines));
    if (escaped.size() <= max_message_bytes && text.size() <= 2 * max_message_bytes)
        return {std::move(escaped)};
    escaped.resize(support::utf8_prefix(escaped, max_message_bytes - cut_notice.size()).size());
    if (const auto entity = escaped.find_last_of("&;");
        entity != escaped.npos && escaped[entity] == '&')
        escaped.resize(entity);
    return {escaped.append(cut_notice), true};
}

std::string describe_result(const json::object& event) {
    const string_view outcome = text_field(event, "outcome");
    const string_view text = text_field(event, "text");
    if (outcome == "answer" && !support::trim(text).empty())
        return std::string(text);
    std::string why = "it was cancelled";
    if (outcome == "answer")
        why = "its answer has no text";
    else if (outcome == "refusal")
        why = describe_refusal(object_field(event, "refusal"));
    else if (outcome != "cancelled")
        why = text_field(event, "error");
    return fmt::format("Belay session {} has no result to post ({}): {}",
                       text_field(event, "session_id"), outcome, why);
}

std::string describe_failure(const http_response& response, string_view url) {
    if (response.status == 0)
        return without_address(response.failure, url);
    // Slack answers with a word such as channel_is_archived. Other pages may quote the request.
    const string_view body = support::trim(response.body);
    const bool is_code = !body.empty() && body.size() <= 60 && url.find(body) == url.npos &&
                         body.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == body.npos;
    return fmt::format("the server answered HTTP {}{}", response.status,
                       is_code ? fmt::format(" ({})", body) : "");
}

} // namespace belay::notify
