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
    };

    explicit provider(traits about) : about_(std::move(about)) {}
    virtual ~provider() = default;

    const traits& about() const { return about_; }

    /// "PROVIDER/MODEL".
    std::string name() const { return about_.kind + "/" + about_.model; }

    /// One request, with no retry. The history must not be empty. A fault says how to mend it, and
    /// holds no key.
    virtual task<result<answer, fault>> ask(conversation& history, const listener& hearer,
                                            std::stop_token stop) = 0;

private:
    traits about_;
};

result<std::unique_ptr<provider>> make_remote(const manifest::model_entry& entry,
                                              const protocol& format, net::http_client& http);

result<std::unique_ptr<provider>> make_replay(const manifest::model_entry& entry);

} // namespace belay::model
