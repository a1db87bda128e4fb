// Posts to the Slack-compatible webhooks that the manifest names.
#include "delivery.hpp"
#include "message.hpp"
#include "mrkdwn.hpp"

#include "support/json/json_text.hpp"
#include "support/secrets/credentials.hpp"
#include "support/text/text.hpp"

#include <belay/plugin.hpp>

#include <stdexcept>

namespace belay::notify {
namespace {

using channel_urls = std::map<std::string, std::string>;

// The URLs have no pattern here: the error for a mismatch would quote them.
constexpr auto config_schema = R"({"type": "object", "required": ["channels"], "properties": {
  "channels": {"type": "object", "minProperties": 1, "additionalProperties": {"type": "string"},
               "description": "Each channel's name and webhook URL."},
  "on_result": {"type": "string", "description": "The channel that gets every run's result."},
  "markup": {"enum": ["slack", "markdown"], "default": "slack",
             "description": "What the server reads. Mattermost reads markdown."},
  "max_retries": {"type": "integer", "minimum": 0, "maximum": 6, "default": 4,
                  "description": "How often a failed post is sent again."}}})";

std::string input_schema(const std::vector<std::string>& names) {
    return fmt::format(R"({{"type": "object", "additionalProperties": false,
      "required": ["channel", "text"], "properties": {{
        "channel": {{"type": "string", "enum": {}}},
        "text": {{"type": "string", "minLength": 1}}}}}})",
                       support::to_json_text(json::value_from(names)));
}

struct poster {
    channel_urls channels;
    bool keeps_markdown;
    int max_retries;
    std::shared_ptr<std::map<std::string, channel_pause>> pauses; ///< One for each channel.

    /// Gives the tool's result text.
    result<std::string> post(const call& owner, const std::string& name,
                             std::string_view text) const {
        if (owner.dry_run())
            return std::string("Nothing was posted: this is a dry run.");
        const std::string masked =
            support::shorten(support::mask_credentials(text), 2 * max_message_bytes);
        const chat_text message = escape_for_chat(keeps_markdown ? masked : to_mrkdwn(masked));
        // Unfurling fetches a link, which would leak data in its query string without a click.
        const json::object body{
            {"text", message.text}, {"unfurl_links", false}, {"unfurl_media", false}};
        const http_request request{.method = "POST",
                                   .url = channels.at(name),
                                   .headers = {{"Content-Type", "application/json"}},
                                   .body = support::to_json_text(body)};
        const http_response response = deliver(owner, request, max_retries, pauses->at(name));
        if (response.status / 100 != 2)
            return fail("Cannot post to {}: {}", name, describe_failure(response, request.url));
        return fmt::format("Posted to {}{}.", name, message.was_cut ? ", cut to fit" : "");
    }
};

void post_results(instance& plugin, const poster& chat, const std::string& name) {
    plugin.observe(
        [chat, name](on_event& event) {
            if (const auto posted = chat.post(event, name, describe_result(event.payload()));
                !posted)
                throw std::runtime_error(posted.error().message);
        },
        {.timeout = delivery_timeout + std::chrono::seconds(5), .types = {"result"}});
}

void setup(instance& plugin) {
    const auto channels = field_or<channel_urls>(plugin.config(), "channels");
    const auto pauses = std::make_shared<std::map<std::string, channel_pause>>();
    std::vector<std::string> names;
    for (const auto& [name, url] : channels) {
        if ((!url.starts_with("https://") && !url.starts_with("http://")) ||
            url.find_first_of(" \t\r\n") != std::string::npos)
            throw std::invalid_argument(fmt::format(
                "the URL of channel {} must begin with https:// or http:// and hold no white space",
                name));
        names.push_back(name);
        pauses->try_emplace(name);
    }
    const poster chat{channels, text_field(plugin.config(), "markup") == "markdown",
                      field_or<int>(plugin.config(), "max_retries"), pauses};
    if (plugin.config().contains("on_result")) {
        const auto name = field_or<std::string>(plugin.config(), "on_result");
        if (!channels.contains(name))
            throw std::invalid_argument(
                fmt::format("on_result must be a name from `channels`, such as {}",
                            support::nearest_word(name, names)));
        post_results(plugin, chat, name);
    }
    plugin.add_tool(
        {.name = "notify",
         .description = "Post a short message to one of the team's chat channels.",
         .risk = risk::write,
         .input_schema = input_schema(names)},
        [chat](tool_call& call) {
            const auto posted = chat.post(call, field_or<std::string>(call.input(), "channel"),
                                          text_field(call.input(), "text"));
            return posted ? tool_result{.content = *posted} : tool_error(posted.error().message);
        });
}

} // namespace
} // namespace belay::notify

BELAY_PLUGIN(.name = "notify", .version = BELAY_VERSION,
             .description = "Posts to Slack-compatible webhooks.",
             .config_schema = belay::notify::config_schema, .setup = belay::notify::setup)
