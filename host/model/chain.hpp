// The manifest's models, first choice first.
#pragma once

#include "async/task.hpp"
#include "journal/event_stream.hpp"
#include "manifest/manifest.hpp"
#include "model/conversation.hpp"
#include "model/provider.hpp"
#include "support/result.hpp"

#include <memory>

namespace belay::model {

/// Shared by the sessions of a deployment. Loop thread only.
class chain {
public:
    /// Opens no connection. Fails on what no request could fix: no models, a missing key, a bad
    /// URL, a replay file that cannot be read. `http` must outlive the chain.
    static result<std::unique_ptr<chain>> create(const std::vector<manifest::model_entry>& models,
                                                 net::http_client& http);

    /// Every model, in the order to try them. Those in a cooldown come last.
    std::vector<provider*> candidates(const conversation& history, clock::time_point now) const;

    /// A model that failed is avoided for a minute, or for as long as its server asked. If the
    /// request was at fault, only its own session avoids it.
    void start_cooldown(const provider& model, const fault& problem, conversation& history,
                        clock::time_point now);

private:
    std::vector<std::unique_ptr<provider>> models_;
    cooldown_list cooldowns_;
};

/// Asks one model, and again while that may help. Streams the reply, and emits `model_retry`.
task<result<finished_reply, fault>> ask_with_retries(provider& model, conversation& history,
                                                     journal::event_stream& events,
                                                     std::stop_token stop);

} // namespace belay::model
