// One model of the chain: a server, or a file of stored replies.
#pragma once

#include "async/task.hpp"
#include "model/protocol.hpp"

namespace belay::net {
class http_client;
}

namespace belay::model {

class provider {
public:
    struct traits {
        std::string kind; ///< The manifest's `provider`.
        std::string model;
        std::optional<std::int64_t> context_tokens;
        int max_retries = 0;
        bool can_summarize = true;
        std::string tool_calling = "native"; ///< As in the manifest.
    };

    explicit provider(traits about) : about_(std::move(about)) {}
    virtual ~provider() = default;

    const traits& about() const { return about_; }

    /// "PROVIDER/MODEL".
    std::string name() const { return about_.kind + "/" + about_.model; }

    call_style call_style_for(const conversation& history) const {
        const bool is_constrained =
            about_.tool_calling == "constrained" ||
            (about_.tool_calling == "auto" && history.tool_calling_of(name()) == "constrained");
        if (!is_constrained || history.prefix().tools.empty())
            return call_style::native;
        if (!history.required_tool().empty())
            return call_style::constrained_to_one;
        return history.call_required() ? call_style::constrained : call_style::constrained_or_prose;
    }

    /// Whether constrained tool calling is left to try in this session.
    bool can_try_constrained(const conversation& history) const {
        return about_.tool_calling == "auto" && history.tool_calling_of(name()).empty() &&
               !history.prefix().tools.empty();
    }

    /// One request, with no retry. The history must not be empty. A fault says how to fix it, and
    /// holds no key.
    virtual task<result<finished_reply, fault>>
    ask(conversation& history, const stream_listener& listener, std::stop_token stop) = 0;

protected:
    traits about_;
};

/// A model behind HTTP, in this wire format.
result<std::unique_ptr<provider>> make_remote(const manifest::model_entry& entry,
                                              const protocol& format, net::http_client& http);

} // namespace belay::model
