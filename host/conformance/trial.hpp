// One instance of the plugin, called as the ABI allows and watched by a recording host.
#pragma once

#include "conformance/bench.hpp"
#include "conformance/loans.hpp"
#include "conformance/recording_host.hpp"

namespace belay::conformance {

/// How a trial differs from plain use.
struct conditions {
    bool offers_services = true;
    bool lends_strictly = false;
    bool adds_unknown_fields = false;
    std::string_view creation_label = "the creation";
};

/// A call that has been started.
struct running_call {
    belay_call_id id;
    std::string label;
    clock::duration patience;
    std::shared_future<clock::duration> returned; ///< How long the plugin's function took.
};

/// A function that finds the plugin stuck throws an obstacle.
class trial {
public:
    /// Creates the instance with the author's config. It is an obstacle if that fails.
    explicit trial(bench& on, conditions chosen = {});

    /// Tries to create one with these settings.
    trial(bench& on, const json::object& settings, conditions chosen);

    trial(const trial&) = delete;
    ~trial() { host_.shut_down(); }

    /// The listing, or `failed`.
    const json::object& creation() const { return creation_; }
    bool is_created() const { return !creation_.contains("failed"); }
    const plugin::listing& offered() const { return offered_; }
    bool has_opened_a_stream() const { return host_.has_opened_a_stream(); }

    sample_maker maker() const;
    std::vector<sample> samples() const { return maker().all(on_.tested.cases); }

    running_call start(const sample& next, const session& within);

    /// Gives the time that `cancel` took.
    clock::duration cancel(belay_call_id call);
    void wait_for_return(const running_call& call);

    /// Waits for the answer, and holds it to the contract.
    json::object finish(const running_call& call, const sample& asked);

    /// Each sample in turn, with its files and the state that the earlier ones left.
    transcript play(const std::vector<sample>& calls, session& within);

    /// All samples, in a new session.
    transcript play();

    /// Every `start` must have returned.
    void destroy();

private:
    running_call enter(const call_texts& texts, const plugin::entry& called);
    json::object await_answer(const running_call& call, std::string_view shape);
    std::string text_of(const json::object& fields) const;

    bench& on_;
    const conditions conditions_;
    const belay_plugin_v1& functions_;
    recording_host& host_;
    const std::shared_ptr<void*> instance_ = std::make_shared<void*>();
    json::object creation_;
    plugin::listing offered_;
};

/// The answers of a new instance to all samples.
transcript play_once(bench& on, conditions chosen = {});

/// False, and the check is skipped, if there is no hook and no case.
bool has_samples(bench& on);

} // namespace belay::conformance
