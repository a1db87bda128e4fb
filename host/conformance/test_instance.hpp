// One instance of the plugin, called as the ABI allows and watched by a recording host.
#pragma once

#include "conformance/fixture.hpp"
#include "conformance/guarded_buffers.hpp"
#include "conformance/recording_host.hpp"

namespace belay::conformance {

/// How a test instance differs from normal use.
struct instance_options {
    bool offers_services = true;
    bool guards_buffers = false;
    bool adds_unknown_fields = false;
    std::string_view creation_label = "the creation";
};

/// A call that has been started.
struct running_call {
    belay_call_id id;
    std::string label;
    clock::duration timeout;
    std::shared_future<clock::duration> returned; ///< How long the plugin's function took.
};

/// Its functions throw `check_aborted` if the plugin hangs.
class test_instance {
public:
    /// Creates the instance with the author's config, or throws `check_aborted`.
    explicit test_instance(fixture& env, instance_options chosen = {});

    /// Tries to create one with these settings.
    test_instance(fixture& env, const json::object& settings, instance_options chosen);

    test_instance(const test_instance&) = delete;
    ~test_instance() { host_.shut_down(); }

    /// The listing, or `failed`.
    const json::object& creation() const { return creation_; }
    bool is_created() const { return !creation_.contains("failed"); }
    const plugin::listing& offered() const { return offered_; }
    bool has_opened_a_stream() const { return host_.has_opened_a_stream(); }

    sample_maker maker() const;
    std::vector<sample> samples() const { return maker().all(env_.options.cases); }

    running_call start(const sample& next, const test_session& within);

    /// Gives the time that `cancel` took.
    clock::duration cancel(belay_call_id call);
    void wait_for_return(const running_call& call);

    /// Waits for the answer, and validates it.
    json::object finish(const running_call& call, const sample& asked);

    /// Each sample in turn, with its files and the state that the earlier ones left.
    transcript play(const std::vector<sample>& calls, test_session& within);

    /// All samples, in a new session.
    transcript play();

    /// Every `start` must have returned.
    void destroy();

private:
    running_call enter(const call_texts& texts, const plugin::entry_point& called);
    json::object await_answer(const running_call& call, std::string_view shape);
    std::string text_of(const json::object& fields) const;

    fixture& env_;
    const instance_options options_;
    const belay_plugin_v1& functions_;
    recording_host& host_;
    const std::shared_ptr<void*> instance_ = std::make_shared<void*>();
    json::object creation_;
    plugin::listing offered_;
};

/// The answers of a new instance to all samples.
transcript play_once(fixture& env, instance_options chosen = {});

/// False, and the check is skipped, if there is no hook and no case.
bool has_samples(fixture& env);

} // namespace belay::conformance
