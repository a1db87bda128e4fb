// Posts to the Slack-compatible webhooks that the manifest names.
#include "message.hpp"

#include "support/json/json_text.hpp"
#include "support/secrets/credentials.hpp"
#include "support/text/text.hpp"

#include <belay/plugin.hpp>

#include <stdexcept>

namespace belay::notify {
namespace {

using channel_urls = std::map<std::string, std::string>;

constexpr std::chrono::seconds post_timeout(10);
constexpr std::size_t max_reply_bytes = 4096;

// The URLs have no pattern here: the error for a mismatch would quote them.
constexpr auto config_schema = R"({"type": "object", "required": ["channels"], "properties": {
  "channels": {"type": "object", "minProperties": 1, "additionalProperties": {"type": "string"},
               "description": "Each channel's name and webhook URL."},
  "on_result": {"type": "string", "description": "The channel that gets every run's result."}}})";

std::string input_schema(const std::vector<std::string>& names) {
    return fmt::format(R"({{"type": "object", "additionalProperties": false,
      "required": ["channel", "text"], "properties": {{
        "channel": {{"type": "string", "enum": {}}},
        "text": {{"type": "string", "minLength": 1}}}}}})",
                       support::to_json_text(json::value_from(names)));
}

/// Gives what to tell of the post.
result<std::string> post(const call& owner, const channel_urls& channels, const std::string& name,
                         std::string_view text) {
    if (owner.dry_run())
        return std::string("Nothing was posted: this is a dry run.");
    const chat_text message = make_harmless(support::mask_credentials(text));
    // To unfurl a link is to fetch it, which would carry its query out with nobody clicking.
    const json::object body{
        {"text", message.text}, {"unfurl_links", false}, {"unfurl_media", false}};
    const http_request request{.method = "POST",
                               .url = channels.at(name),
                               .headers = {{"Content-Type", "application/json"}},
                               .body = support::to_json_text(body),
                               .timeout = post_timeout};
    const http_response response = fetch(owner.host(), request, max_reply_bytes);
    if (response.status / 100 != 2)
        return fail("Cannot post to {}: {}", name, describe_failure(response, request.url));
    return fmt::format("Posted to {}{}.", name, message.was_cut ? ", cut to fit" : "");
}

void post_results(instance& plugin, const channel_urls& channels, const std::string& name) {
    plugin.observe(
        [channels, name](on_event& event) {
            if (const auto posted = post(event, channels, name, describe_result(event.payload()));
                !posted)
                throw std::runtime_error(posted.error().message);
        },
        {.timeout = post_timeout + std::chrono::seconds(5), .types = {"result"}});
}

void setup(instance& plugin) {
    const auto channels = field_or<channel_urls>(plugin.config(), "channels");
    std::vector<std::string> names;
    for (const auto& [name, url] : channels) {
        if ((!url.starts_with("https://") && !url.starts_with("http://")) ||
            url.find_first_of(" \t\r\n") != std::string::npos)
            throw std::invalid_argument(fmt::format(
                "the URL of channel {} must begin with https:// or http:// and hold no white space",
                name));
        names.push_back(name);
    }
    if (plugin.config().contains("on_result")) {
        const auto name = field_or<std::string>(plugin.config(), "on_result");
        if (!channels.contains(name))
            throw std::invalid_argument(
                fmt::format("on_result must be a name from `channels`, such as {}",
                            support::nearest_word(name, names)));
        post_results(plugin, channels, name);
    }
    plugin.add_tool(
        {.name = "notify",
         .description = "Post a short message to one of the team's chat channels.",
         .risk = risk::write,
         .input_schema = input_schema(names)},
        [channels](tool_call& call) {
            const auto posted = post(call, channels, field_or<std::string>(call.input(), "channel"),
                                     text_field(call.input(), "text"));
            return posted ? tool_result{.content = *posted} : tool_error(posted.error().message);
        });
}

} // namespace
} // namespace belay::notify

BELAY_PLUGIN(.name = "notify", .version = BELAY_VERSION,
             .description = "Posts to Slack-compatible webhooks.",
             .config_schema = belay::notify::config_schema, .setup = belay::notify::setup)
