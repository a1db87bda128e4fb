#include "model/silent_faults.hpp"

#include "support/json/json_text.hpp"

#include <boost/url/parse.hpp>
#include <boost/url/url.hpp>

#include <cctype>

namespace belay::model {
namespace {

/// A server that routes among several models needs the model's name.
std::string properties_url(std::string_view chat_url, std::string_view model) {
    const auto parsed = boost::urls::parse_uri(chat_url);
    if (!parsed)
        return {};
    boost::urls::url url(*parsed);
    std::string path = url.path();
    for (const std::string_view ending : {"/chat/completions", "/v1"})
        if (path.ends_with(ending))
            path.erase(path.size() - ending.size());
    url.set_path(path + "/props");
    url.params().append({"model", model});
    return std::string(url.buffer());
}

/// Each word takes at least one token.
std::int64_t count_words(std::string_view text) {
    std::int64_t words = 0;
    bool was_in_word = false;
    for (const unsigned char byte : text) {
        const bool is_in_word = byte >= 0x80 || std::isalnum(byte) != 0;
        words += is_in_word && !was_in_word ? 1 : 0;
        was_in_word = is_in_word;
    }
    return words;
}

} // namespace

task<std::optional<bool>> template_lacks_tool_calls(net::http_client& http,
                                                    const net::http_request& chat,
                                                    std::string_view model, std::stop_token stop) {
    constexpr std::size_t max_bytes = std::size_t{1} << 20;
    net::http_request request = chat;
    request.method = "GET";
    request.url = properties_url(chat.url, model);
    request.body.clear();
    request.silence_timeout = request.connect_timeout;
    auto response = co_await http.send(request, stop);
    if (!response)
        co_return std::nullopt;
    const auto body = co_await response->read_all(max_bytes, stop);
    if (!body)
        co_return std::nullopt;
    const auto properties = support::parse_json_object(*body);
    if (!properties)
        co_return false;
    const json::value* supports =
        object_field(*properties, "chat_template_caps").if_contains("supports_tool_calls");
    co_return supports && *supports == false;
}

std::optional<fault> find_truncation(const draft& sent, const conversation& history) {
    if (sent.system_fingerprint != "fp_ollama" || !sent.used || sent.used->input_tokens == 0)
        return std::nullopt;
    // A template may leave out the system prompt, or the reasoning in a reply.
    std::int64_t words = 0;
    for (const message& next : history.messages())
        if (next.from != role::assistant)
            words += count_words(next.text);
    if (sent.used->input_tokens >= words)
        return std::nullopt;
    return fault{fault::cause::wrong_route,
                 fmt::format("Ollama's /v1 route cut a request of over {} tokens to {}. Use the "
                             "provider ollama, which sets the size of the context.",
                             words, sent.used->input_tokens)};
}

} // namespace belay::model
