#include "model/chain.hpp"

#include "async/waiting.hpp"
#include "model/providers/factory.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace belay::model {
namespace {

double random_fraction() {
    std::random_device source;
    return std::uniform_real_distribution<>()(source);
}

stream_listener announcer(journal::event_stream& events) {
    return {[&events](std::string_view text) { events.announce_text(text); },
            [&events](std::string_view text) {
                events.announce(event_type::thinking_delta, {{"text", text}});
            }};
}

void report_retry(journal::event_stream& events, const provider& model, const fault& problem,
                  int attempt, seconds delay) {
    events.emit(event_type::model_retry, {{"provider", model.about().kind},
                                          {"model", model.about().model},
                                          {"attempt", attempt},
                                          {"delay_s", std::round(delay.count() * 1000) / 1000},
                                          {"reason", problem.message}});
}

} // namespace

result<std::unique_ptr<chain>> chain::create(const std::vector<manifest::model_entry>& models,
                                             net::http_client& http) {
    if (models.empty())
        return fail("there is no model: list one under \"models\" in the manifest, or pass "
                    "--model PROVIDER/NAME");
    auto made = std::make_unique<chain>();
    std::string problems;
    for (const manifest::model_entry& entry : models) {
        if (auto model = make_provider(entry, http))
            made->models_.push_back(std::move(*model));
        else
            problems += fmt::format("{}model {}/{}: {}", problems.empty() ? "" : "\n",
                                    entry.provider, entry.model, model.error().message);
    }
    if (!problems.empty())
        return failure{problems};
    return made;
}

std::vector<provider*> chain::candidates(const conversation& history, clock::time_point now) const {
    std::vector<provider*> ready;
    std::vector<provider*> last_resort;
    for (const auto& model : models_) {
        const bool is_cooling =
            cooldowns_.is_cooling(*model, now) || history.cooldowns().is_cooling(*model, now);
        (is_cooling ? last_resort : ready).push_back(model.get());
    }
    ready.insert(ready.end(), last_resort.begin(), last_resort.end());
    return ready;
}

void chain::start_cooldown(const provider& model, const fault& problem, conversation& history,
                           clock::time_point now) {
    const seconds length = std::clamp<seconds>(problem.retry_after.value_or(seconds()),
                                               std::chrono::minutes(1), std::chrono::hours(1));
    // A history that did not fit even when compacted never will.
    const clock::time_point end = problem.kind == fault::cause::overflow
                                      ? clock::time_point::max()
                                      : now + std::chrono::ceil<clock::duration>(length);
    (problem.is_specific_to_request() ? history.cooldowns() : cooldowns_).until[&model] = end;
}

task<result<finished_reply, fault>> ask_with_retries(provider& model, conversation& history,
                                                     journal::event_stream& events,
                                                     std::stop_token stop) {
    const stream_listener listener = announcer(events);
    for (int attempt = 1;; ++attempt) {
        auto outcome = co_await model.ask(history, listener, stop);
        if (outcome || stop.stop_requested() || attempt > model.about().max_retries)
            co_return outcome;
        if (outcome.error().kind == fault::cause::unparsable_call &&
            model.can_try_constrained(history))
            co_return outcome;
        const auto delay = retry_delay(outcome.error(), attempt, random_fraction());
        if (!delay)
            co_return outcome;
        report_retry(events, model, outcome.error(), attempt, *delay);
        const bool waited = co_await async::sleep(std::chrono::ceil<clock::duration>(*delay), stop);
        if (!waited)
            co_return outcome;
    }
}

} // namespace belay::model
