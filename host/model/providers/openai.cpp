// The `openai` provider: which of its two APIs an entry uses.
#include "model/providers/protocols.hpp"
#include "model/schema_dialect.hpp"

namespace belay::model {
namespace {

bool is_openais_own(std::string_view base_url) {
    constexpr std::string_view domain = ".api.openai.com"; // Regions have a subdomain.
    if (!base_url.starts_with("https://"))
        return base_url.empty();
    base_url.remove_prefix(std::string_view("https://").size());
    const std::string_view host = base_url.substr(0, base_url.find_first_of("/:?"));
    return host == domain.substr(1) || host.ends_with(domain);
}

using provider_result = result<std::unique_ptr<provider>>;

/// Asks a model in one way until its server answers with `trigger`, and from then on in another.
class switching_provider final : public provider {
public:
    switching_provider(std::unique_ptr<provider> first, fault::cause trigger,
                       std::unique_ptr<provider> second)
        : provider(first->about()), first_(std::move(first)), trigger_(trigger),
          second_(std::move(second)) {}

    task<result<finished_reply, fault>> ask(conversation& history, const stream_listener& listener,
                                            std::stop_token stop) override {
        if (!has_switched_) {
            auto outcome = co_await first_->ask(history, listener, stop);
            if (outcome || outcome.error().kind != trigger_)
                co_return outcome;
        }
        auto outcome = co_await second_->ask(history, listener, stop);
        // A proxy may forward the advice but not support it, so switch only after a reply.
        if (outcome && !std::exchange(has_switched_, true))
            about_ = second_->about();
        co_return outcome;
    }

private:
    std::unique_ptr<provider> first_;
    fault::cause trigger_;
    std::unique_ptr<provider> second_;
    bool has_switched_ = false;
};

provider_result switch_on(fault::cause trigger, provider_result first, provider_result second) {
    if (!first || !second)
        return first ? second.error() : first.error();
    return std::unique_ptr<provider>(
        std::make_unique<switching_provider>(std::move(*first), trigger, std::move(*second)));
}

provider_result make_responses(const manifest::model_entry& entry, net::http_client& http) {
    manifest::model_entry without_reasoning = entry;
    without_reasoning.options["include"] = nullptr;
    return switch_on(fault::cause::no_reasoning,
                     make_remote(entry, openai_responses_protocol(), http),
                     make_remote(without_reasoning, openai_responses_protocol(), http));
}

} // namespace

route openai_route(const manifest::model_entry& entry, std::string_view path) {
    // Users also give an endpoint's full URL as `base_url`.
    std::string base = entry.base_url.empty() ? "https://api.openai.com/v1" : entry.base_url;
    for (const std::string_view known : {"/chat/completions", "/responses"})
        if (base.ends_with(known))
            base = base.substr(0, base.size() - known.size());
    route target{.url = join_url(base, path), .context_tokens = entry.context_tokens};
    if (entry.api_key)
        target.headers["Authorization"] = "Bearer " + *entry.api_key;
    if (!is_openais_own(entry.base_url))
        target.headers[litellm_cost_header] = "true";
    return target;
}

result<std::unique_ptr<provider>> make_openai(const manifest::model_entry& entry,
                                              net::http_client& http) {
    const bool prefers_responses =
        (is_openais_own(entry.base_url) && entry.tool_calling != "constrained") ||
        entry.base_url.ends_with("/responses");
    if (entry.api == "responses" || (entry.api.empty() && prefers_responses))
        return make_responses(entry, http);

    const bool is_gemini = dialect_of_model(entry.model) == schema_dialect::gemini;
    auto chat = make_remote(entry, is_gemini ? gemini_chat_protocol() : openai_protocol(), http);
    if (entry.api == "chat" || entry.tool_calling == "constrained")
        return chat;
    return switch_on(fault::cause::needs_responses_api, std::move(chat),
                     make_responses(entry, http));
}

} // namespace belay::model
