#include "agent/next_reply.hpp"

#include "agent/compaction.hpp"
#include "agent/compaction_plan.hpp"

namespace belay::agent {
namespace {

using model::fault;
using cause = fault::cause;

void record_reply(journal::event_stream& events, model::finished_reply& given) {
    for (auto& field : given.charge)
        given.content[field.key()] = std::move(field.value());
    events.emit(event_type::assistant, std::move(given.content));
}

struct model_request {
    model::conversation& history;
    journal::event_stream& events;
    std::stop_token stop;
    std::function<bool()> over_budget;

    /// Asks one model. If native tool calling fails, the session turns to constrained calling, and
    /// back if the server refuses that. Each happens at most once.
    task<result<model::finished_reply, fault>>
    ask_with_call_fallback(model::provider& model) const {
        while (true) {
            auto outcome = co_await ask_within_context(model);
            if (!switch_tool_calling(model, outcome))
                co_return outcome;
            if (over_budget && over_budget())
                co_return fault{cause::stopped, "stopped before the model answered"};
        }
    }

    bool switch_tool_calling(const model::provider& model,
                             result<model::finished_reply, fault>& outcome) const {
        const auto switch_to = [&](std::string_view mode, std::string_view reason) {
            events.emit(event_type::model_tool_calling, {{"provider", model.about().kind},
                                                         {"model", model.about().model},
                                                         {"mode", mode},
                                                         {"reason", reason}});
            return true;
        };
        if (outcome) {
            const std::string_view reason = model.can_try_constrained(history)
                                                ? native_calling_failure(outcome->parsed, history)
                                                : "";
            if (reason.empty())
                return false;
            // It is paid for, but stays out of the history: a model imitates its own replies.
            outcome->content["discarded"] = true;
            record_reply(events, *outcome);
            return switch_to("constrained", reason);
        }
        const cause kind = outcome.error().kind;
        if (kind == cause::no_tools && model.can_try_constrained(history))
            return switch_to("constrained", "the server has no native tool calls for this model");
        if (kind == cause::unparsable_call && model.can_try_constrained(history))
            return switch_to("constrained", "the server could not parse the model's tool call");
        if (kind == cause::rejected && model.about().tool_calling == "auto" &&
            model.call_style_for(history) != model::call_style::native)
            return switch_to("native", outcome.error().message);
        return false;
    }

    /// Asks one model, and compacts the history before, or when the server says it must.
    task<result<model::finished_reply, fault>> ask_within_context(model::provider& model) const {
        constexpr int max_overflows = 6;
        bool compacted = false;
        if (const auto budget = compaction_budget(history, model)) {
            const std::string reason =
                fmt::format("the history is near the limit of {} tokens for {}",
                            *model.about().context_tokens, model.name());
            compacted = co_await compact(model, history, events, *budget, reason, stop);
        }
        for (int overflows = 0;; ++overflows) {
            if (stop.stop_requested() || (compacted && over_budget && over_budget()))
                co_return fault{cause::stopped, "stopped before the model answered"};
            auto outcome = co_await ask_with_retries(model, history, events, stop);
            if (outcome)
                co_return outcome;

            const fault& problem = outcome.error();
            compacted = problem.kind == cause::stale_reasoning &&
                        drop_reasoning(history, events, problem.message);
            if (problem.kind == cause::overflow && overflows < max_overflows) {
                // The server's limit is not known, so each try cuts deeper than the last.
                const std::size_t budget = movable_bytes(history.messages()) * 2 / (3 << overflows);
                compacted = co_await compact(model, history, events, budget, problem.message, stop);
            }
            if (!compacted)
                co_return outcome;
        }
    }

    /// For a reply that was cut off by the context limit: the next one would have even less room.
    task<void> compact_after_full_context(model::provider& model) const {
        const std::size_t budget = movable_bytes(history.messages()) * 2 / 3;
        const std::string reason = "a reply filled the context of " + model.name();
        if (!over_budget || !over_budget())
            co_await compact(model, history, events, budget, reason, stop);
    }
};

std::string reason_for(const fault& problem) {
    if (problem.kind == cause::overflow)
        return problem.message + ". The prompt and the tools do not fit even with the history "
                                 "compacted: raise context_tokens, use a model with a larger "
                                 "context, or shorten the prompt.";
    if (problem.retry_after)
        return fmt::format("{} (the server asks for a wait of {:.0f} s)", problem.message,
                           problem.retry_after->count());
    return problem.message;
}

void report_fallback(journal::event_stream& events, const model::provider& from,
                     const model::provider& to, std::string_view reason) {
    events.emit(event_type::model_fallback,
                {{"from", from.about().model}, {"to", to.about().model}, {"reason", reason}});
}

} // namespace

task<result<model::reply>> next_reply(model::chain& models, model::conversation& history,
                                      journal::event_stream& events, std::stop_token stop,
                                      std::function<bool()> over_budget) {
    if (history.messages().empty())
        co_return fail("there is no prompt to answer");
    const model_request asked{history, events, stop, std::move(over_budget)};
    const std::vector<model::provider*> candidates = models.candidates(history, clock::now());
    std::string failures = candidates.size() > 1 ? "every model failed:" : "";
    for (std::size_t index = 0; index < candidates.size(); ++index) {
        model::provider& model = *candidates[index];
        auto outcome = co_await asked.ask_with_call_fallback(model);
        if (outcome) {
            record_reply(events, *outcome);
            if (outcome->filled_context)
                co_await asked.compact_after_full_context(model);
            co_return std::move(outcome->parsed);
        }

        const fault& problem = outcome.error();
        if (stop.stop_requested() || problem.kind == cause::stopped)
            co_return fail("stopped before the model answered");
        models.start_cooldown(model, problem, history, clock::now());
        const std::string reason = reason_for(problem);
        failures += fmt::format("{}{}: {}", failures.empty() ? "" : "\n", model.name(), reason);
        if (index + 1 < candidates.size())
            report_fallback(events, model, *candidates[index + 1], reason);
    }
    co_return failure{failures};
}

} // namespace belay::agent
