// The `openai` provider: which of its two APIs an entry uses.
#include "model/providers/table.hpp"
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

/// Uses Chat Completions until the server says that this model needs Responses.
class chat_then_responses final : public provider {
public:
    chat_then_responses(std::unique_ptr<provider> chat, std::unique_ptr<provider> responses)
        : provider(chat->about()), chat_(std::move(chat)), responses_(std::move(responses)) {}

    task<result<answer, fault>> ask(conversation& history, const listener& hearer,
                                    std::stop_token stop) override {
        if (!needs_responses_) {
            auto outcome = co_await chat_->ask(history, hearer, stop);
            if (outcome || outcome.error().kind != fault::cause::needs_responses_api)
                co_return outcome;
        }
        auto outcome = co_await responses_->ask(history, hearer, stop);
        // A proxy may pass the advice on and lack the route, so only a reply settles it.
        if (outcome && !std::exchange(needs_responses_, true))
            about_ = responses_->about();
        co_return outcome;
    }

private:
    std::unique_ptr<provider> chat_;
    std::unique_ptr<provider> responses_;
    bool needs_responses_ = false;
};

} // namespace

route openai_route(const manifest::model_entry& entry, std::string_view path) {
    // People also write a whole route as the base.
    std::string base = entry.base_url.empty() ? "https://api.openai.com/v1" : entry.base_url;
    for (const std::string_view known : {"/chat/completions", "/responses"})
        if (base.ends_with(known))
            base.resize(base.size() - known.size());
    route way{.url = join_url(base, path), .context_tokens = entry.context_tokens};
    if (entry.api_key)
        way.headers["Authorization"] = "Bearer " + *entry.api_key;
    if (!is_openais_own(entry.base_url))
        way.headers[litellm_cost_header] = "true";
    return way;
}

result<std::unique_ptr<provider>> make_openai(const manifest::model_entry& entry,
                                              net::http_client& http) {
    const bool prefers_responses =
        is_openais_own(entry.base_url) || entry.base_url.ends_with("/responses");
    if (entry.api == "responses" || (entry.api.empty() && prefers_responses))
        return make_remote(entry, openai_responses_protocol(), http);

    const bool is_gemini = dialect_of_model(entry.model) == schema_dialect::gemini;
    auto chat = make_remote(entry, is_gemini ? gemini_chat_protocol() : openai_protocol(), http);
    if (!chat || entry.api == "chat" || entry.tool_calling == "constrained")
        return chat;
    auto responses = make_remote(entry, openai_responses_protocol(), http);
    if (!responses)
        return responses;
    return std::unique_ptr<provider>(
        std::make_unique<chat_then_responses>(std::move(*chat), std::move(*responses)));
}

} // namespace belay::model
