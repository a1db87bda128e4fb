// A model behind HTTP, in any protocol.
#include "journal/secret_mask.hpp"
#include "model/provider.hpp"
#include "model/silent_faults.hpp"
#include "model/transcript.hpp"
#include "support/fs/file.hpp"
#include "support/text/text.hpp"

#include <boost/asio/steady_timer.hpp>

#include <algorithm>

namespace belay::model {
namespace {

using cause = fault::cause;

constexpr std::size_t max_error_bytes = std::size_t{64} << 10;
constexpr std::size_t max_quoted_bytes = 600;
constexpr std::size_t max_ca_bytes = std::size_t{16} << 20;
constexpr std::string_view no_tool_template = "the model's chat template has no tool calls";

fault fault_of(const net::http_failure& failed) {
    using http_cause = net::http_failure::cause;
    switch (failed.kind) {
    case http_cause::bad_request:
        return {cause::wrong_route, failed.message};
    case http_cause::unreachable:
        return {cause::unreachable, failed.message};
    case http_cause::untrusted:
        return {cause::untrusted, failed.message};
    case http_cause::timed_out:
        return {
            cause::transient,
            failed.message +
                ". If the server is only slow, raise the model's timeout_s or connect_timeout_s."};
    case http_cause::stopped:
        return {cause::stopped, failed.message};
    default:
        return {cause::transient, failed.message};
    }
}

std::string general_advice(cause kind, const manifest::model_entry& entry) {
    switch (kind) {
    case cause::unreachable:
        return "Start the server, or correct the model's base_url";
    case cause::untrusted:
        return "If a private authority signed the certificate, name its PEM file in the model's "
               "ca_file";
    case cause::bad_key:
        return entry.api_key ? "The server did not accept the API key: check " + entry.api_key_env
                             : "The server wants an API key: name its variable in the model's "
                               "api_key_env";
    case cause::no_credit:
        return "The key's credit or budget is used up: raise it, or use another model";
    case cause::unknown_model:
        return "Check the model's name against those that the server offers";
    case cause::no_tools:
        return "Choose a model that can call tools, or set its tool_calling to \"constrained\"";
    case cause::wrong_route:
        return "Check the model's base_url, which usually has no path";
    case cause::needs_responses_api:
        return R"(Set the model's api to "responses")";
    default:
        return {};
    }
}

double cost_at(const manifest::price& price, const usage& used) {
    const auto part = [](std::int64_t tokens, double rate) {
        return static_cast<double>(std::max<std::int64_t>(tokens, 0)) * rate;
    };
    return (part(used.input_tokens - used.cached_tokens - used.cache_write_tokens, price.input) +
            part(used.cached_tokens, price.cached_input.value_or(price.input)) +
            part(used.cache_write_tokens, price.cache_write.value_or(price.input)) +
            part(used.output_tokens, price.output)) /
           1e6;
}

std::optional<double> cost_in_header(const header_map& headers) {
    const auto cost = leading_number(header(headers, "x-litellm-response-cost"));
    // A stream's head is sent before its cost is known.
    const bool premature =
        cost == 0.0 && header(headers, "content-type").starts_with("text/event-stream");
    return premature ? std::nullopt : cost;
}

/// Reads the end of a finished reply's body, so that the connection can be used again. A server
/// that holds the body open is not waited for.
task<void> drain(net::http_reply& response) {
    constexpr std::chrono::milliseconds max_wait{250};
    const std::stop_source timeout;
    const executor loop = co_await asio::this_coro::executor;
    asio::steady_timer timer(loop, max_wait);
    timer.async_wait([timeout](boost::system::error_code cancelled) {
        if (!cancelled)
            timeout.request_stop();
    });
    [[maybe_unused]] const auto rest =
        co_await response.read_all(max_error_bytes, timeout.get_token());
}

class remote final : public provider {
public:
    remote(manifest::model_entry entry, route target, std::string ca_pem, const protocol& format,
           net::http_client& http)
        : provider({.kind = entry.provider,
                    .model = entry.model,
                    .context_tokens = target.context_tokens,
                    .max_retries = entry.max_retries,
                    .tool_calling = format.can_constrain() ? entry.tool_calling : "native"}),
          entry_(std::move(entry)), route_(std::move(target)), ca_pem_(std::move(ca_pem)),
          format_(format), http_(http) {}

    task<result<finished_reply, fault>> ask(conversation& history, const stream_listener& listener,
                                            std::stop_token stop) override {
        const bool can_switch = can_try_constrained(history);
        if (can_switch && lacks_tool_calls_.value_or(false))
            co_return fault{cause::no_tools, std::string(no_tool_template)};
        const constrained_calling calling(history.prefix(), history.call_required(),
                                          history.required_tool());
        const constrained_calling* constrained =
            call_style_for(history) == call_style::native ? nullptr : &calling;
        const net::http_request request = request_for(transcribe(history, constrained));
        auto response = co_await http_.send(request, stop);
        if (!response)
            co_return explained(fault_of(response.error()));
        // Only a server that has named itself is sent a request that others would not know.
        if (can_switch && !lacks_tool_calls_.has_value() && response->status() == 200 &&
            header(response->headers(), "server") == "llama.cpp")
            lacks_tool_calls_ =
                co_await template_lacks_tool_calls(http_, request, entry_.model, stop);
        if (can_switch && lacks_tool_calls_.value_or(false))
            co_return fault{cause::no_tools, std::string(no_tool_template)};
        stream_listener live = listener;
        if (constrained)
            live.on_text = nullptr; // The text is JSON, so it is shown once it has been decoded.
        auto sent = co_await receive(*response, live, stop);
        if (!sent)
            co_return explained(sent.error());
        if (const std::optional<fault> truncation = find_truncation(*sent, history))
            co_return *truncation;
        if (constrained)
            constrained->decode(*sent);
        if (constrained && listener.on_text && !sent->text.empty())
            listener.on_text(sent->text);
        co_return accept(std::move(*sent), response->headers(), history);
    }

private:
    net::http_request request_for(const transcript& history) const {
        net::http_request request{.method = "POST",
                                  .url = route_.url,
                                  .headers = route_.headers,
                                  .body = format_.body(history)};
        request.headers["Content-Type"] = "application/json";
        request.repeatable = true;
        request.tls.ca_pem = ca_pem_;
        request.silence_timeout = entry_.timeout.value_or(route_.usual_silence);
        if (entry_.connect_timeout)
            request.connect_timeout = *entry_.connect_timeout;
        return request;
    }

    const transcript& transcribe(conversation& history, const constrained_calling* constrained) {
        const call_style style = call_style_for(history);
        transcript& out = history.transcript_for(*this);
        if (!out.head || out.style != style)
            out = {.head = head_for(history.prefix(), style, constrained), .style = style};
        extend_transcript(out, history, format_, name(), constrained);
        return out;
    }

    /// Concurrent conversations share one copy of the request's head.
    std::shared_ptr<const std::string> head_for(const request_prefix& prefix, call_style style,
                                                const constrained_calling* constrained) {
        std::erase_if(heads_, [](const auto& known) { return known.second.expired(); });
        std::weak_ptr<const std::string>& shared = heads_[{&prefix, style}];
        auto head = shared.lock();
        if (!head)
            shared = head = std::make_shared<const std::string>(
                format_.request_head(entry_, constrained ? constrained->prefix() : prefix));
        return head;
    }

    task<result<draft, fault>> receive(net::http_reply& response, const stream_listener& listener,
                                       std::stop_token stop) const {
        if (response.status() != 200) {
            const auto body = co_await response.read_all(max_error_bytes, stop);
            co_return classify_error(response.status(), body ? *body : "", response.headers());
        }
        const std::unique_ptr<stream_parser> parser = format_.parser();
        parser->listen(listener);
        while (!parser->ended()) {
            const auto bytes = co_await response.read_some(stop);
            if (!bytes)
                co_return fault_of(bytes.error());
            if (bytes->empty())
                co_return parser->finish();
            parser->feed(*bytes);
        }
        auto sent = parser->finish();
        if (sent && !response.is_whole())
            co_await drain(response);
        co_return sent;
    }

    finished_reply accept(draft sent, const header_map& headers,
                          const conversation& history) const {
        sent.correction = correction_for(sent, history.prefix(), route_.output_tokens);
        sent.filled_context = sent.filled_context || (sent.cut_short && reached_context_end(sent));
        if (!sent.cost_usd)
            sent.cost_usd = cost_in_header(headers);
        if (!sent.cost_usd)
            sent.cost_usd = cost_by_price(sent.used);
        const bool counted = sent.used.has_value();

        finished_reply finished = finish_reply(std::move(sent), history);
        finished.charge["provider"] = entry_.provider;
        finished.charge["model"] = entry_.model;
        if (!counted)
            finished.charge["estimated_tokens"] =
                history.estimated_tokens() + std::ssize(finished.parsed.text) / 4;
        if (const auto id = header(headers, "x-litellm-model-id"); !id.empty())
            finished.charge["deployment"] = support::valid_utf8(id);
        if (const auto id = header(headers, "x-litellm-call-id"); !id.empty())
            finished.charge["proxy_call_id"] = support::valid_utf8(id);
        return finished;
    }

    /// Most servers report the end of the context and the output limit alike, as "length".
    bool reached_context_end(const draft& sent) const {
        constexpr std::int64_t slack_tokens = 16;
        const usage used = sent.used.value_or(usage());
        if (route_.output_tokens > 0 && used.output_tokens >= route_.output_tokens)
            return false;
        return !route_.has_default_output_limit ||
               (route_.context_tokens &&
                used.input_tokens + used.output_tokens + slack_tokens >= *route_.context_tokens);
    }

    std::optional<double> cost_by_price(const std::optional<usage>& used) const {
        const auto& price = entry_.price;
        if (price && used)
            return cost_at(*price, *used);
        const bool is_free = price && price->input == 0 && price->output == 0;
        return is_free ? std::optional(0.0) : std::nullopt;
    }

    /// Adds advice to the fault. The key is masked before the text is shortened, since later
    /// masking would not recognize a truncated key.
    fault explained(fault problem) const {
        const std::map secrets{std::pair{entry_.api_key_env, entry_.api_key.value_or("")}};
        const journal::secret_mask mask(secrets);
        std::string text = support::valid_utf8(mask.masked(std::move(problem.message)));
        std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\r'; }, ' ');
        problem.message = support::shorten(support::trim(text), max_quoted_bytes);
        std::string advice = format_.advice(problem.kind, entry_);
        if (advice.empty())
            advice = general_advice(problem.kind, entry_);
        if (!advice.empty())
            problem.message +=
                fmt::format("{} {}.", problem.message.ends_with('.') ? "" : ".", advice);
        return problem;
    }

    manifest::model_entry entry_;
    route route_;
    std::string ca_pem_;
    const protocol& format_;
    net::http_client& http_;
    std::optional<bool> lacks_tool_calls_; // What llama.cpp has said of the model's template.
    std::map<std::pair<const request_prefix*, call_style>, std::weak_ptr<const std::string>> heads_;
};

} // namespace

result<std::unique_ptr<provider>> make_remote(const manifest::model_entry& entry,
                                              const protocol& format, net::http_client& http) {
    manifest::model_entry cleaned = entry;
    const std::string key(support::trim(entry.api_key.value_or("")));
    cleaned.api_key = key.empty() ? std::nullopt : std::optional(key);
    if (key.empty() && !entry.api_key_env.empty())
        return fail("there is no API key: set {}", entry.api_key_env);

    if (entry.tool_calling == "constrained" && !format.can_constrain())
        return fail("this API has no constrained tool calling: remove the model's tool_calling");

    if (!entry.api.empty() && entry.provider != "openai")
        return fail("only the provider openai has a choice of api");

    route target = format.route_for(cleaned);
    if (!target.url.starts_with("http://") && !target.url.starts_with("https://"))
        return fail("{} must begin with http:// or https://",
                    entry.base_url.empty() ? "a URL in OLLAMA_HOST" : "base_url");

    result<std::string> ca_pem;
    if (!entry.ca_file.empty())
        ca_pem = support::read_file(entry.ca_file, max_ca_bytes);
    if (!ca_pem)
        return fail("ca_file: {}", ca_pem.error().message);
    return std::unique_ptr<provider>(std::make_unique<remote>(std::move(cleaned), std::move(target),
                                                              std::move(*ca_pem), format, http));
}

} // namespace belay::model
