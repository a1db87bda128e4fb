#include "gate/turn_hooks.hpp"

#include "support/json/json_text.hpp"

#include <algorithm>
#include <random>

namespace belay::gate {
namespace {

/// The calls that a hook proposed, and the version of the prompt that it saw.
struct pending_calls {
    const hook* asked;
    std::string prompt;
    json::array calls;
};

/// A hook can call only its own plugin's tools, except those that the manifest leaves out.
proposal read_proposal(const pending_calls& pending, const registry& offered) {
    proposal made{pending.asked->name()};
    for (const json::value& item : pending.calls) {
        const json::object& call = item.as_object();
        const auto own = std::ranges::find_if(offered.tools(), [&](const tool& candidate) {
            return candidate.owner == pending.asked->owner &&
                   candidate.listed.entry.name == text_field(call, "tool");
        });
        if (own != offered.tools().end())
            made.calls.push_back({fmt::format("hook_{:08x}", std::random_device()()), own->name,
                                  object_field(call, "input")});
    }
    return made;
}

std::optional<refusal> prompt_refusal(const hook_answer& answer, const hook& asked) {
    if (answer.blocking_failure)
        return refusal{"", asked.name(), *answer.blocking_failure};
    return refusal_in(answer.fields, asked);
}

} // namespace

std::string_view name_of(turn_outcome ended) {
    constexpr std::array names{"answer", "refusal", "limit", "error", "cancelled"};
    return names.at(static_cast<std::size_t>(ended));
}

json::object ending::to_json() const {
    const auto or_null = [](const std::string& given) {
        return given.empty() ? json::value() : json::value(given);
    };
    json::object fields{{"outcome", name_of(outcome)},
                        {"text", text},
                        {"output", output},
                        {"refusal", nullptr},
                        {"error", or_null(error)}};
    if (refusal)
        fields["refusal"] = {
            {"tool", or_null(refusal->tool)}, {"by", refusal->by}, {"reason", refusal->reason}};
    if (no_model)
        fields["no_model"] = true;
    if (unchecked)
        fields["unchecked"] = true;
    return fields;
}

task<std::optional<refusal>> submit_prompt(plugin_session& session, const registry& offered,
                                           std::string prompt, std::string_view source,
                                           std::stop_token stop, std::vector<proposal>* proposals) {
    std::vector<added_context> contexts;
    std::vector<pending_calls> proposed;
    // A hook with a reminder sends its context only once, so keep it even if the prompt is refused.
    std::vector<added_context> lasting;
    const auto refuse = [&](refusal why) {
        for (const added_context& context : lasting)
            session.add_context(context);
        return why;
    };
    json::object event{{"prompt", prompt}, {"source", source}};
    if (!session.prompted_by().empty())
        event["prompted_by"] = session.prompted_by();
    for (const hook& asked : offered.hooks(hook_event::user_prompt_submit)) {
        const std::string payload = support::to_json_text(event);
        const hook_answer answer = co_await session.ask(asked, payload, stop);
        if (auto its_refusal = prompt_refusal(answer, asked))
            co_return refuse(std::move(*its_refusal));
        event["prompt"] = prompt = field_or(answer.fields, "prompt", std::move(prompt));
        collect_context(contexts, answer.fields, asked);
        if (answer.fields.contains("reminder"))
            collect_context(lasting, answer.fields, asked);
        if (const json::array& calls = array_field(answer.fields, "calls");
            proposals && !calls.empty())
            proposed.push_back({&asked, prompt, calls});
    }
    // If a later hook changed the prompt, ask for the calls again: they may quote text that is now
    // masked.
    event["asked_before"] = true;
    for (pending_calls& pending : proposed) {
        if (pending.prompt != prompt) {
            const std::string payload = support::to_json_text(event);
            const hook_answer answer = co_await session.ask(*pending.asked, payload, stop);
            if (auto its_refusal = prompt_refusal(answer, *pending.asked))
                co_return refuse(std::move(*its_refusal));
            pending.calls = array_field(answer.fields, "calls");
        }
        if (proposal made = read_proposal(pending, offered); !made.calls.empty())
            proposals->push_back(std::move(made));
    }
    // The prompt goes last: a small model answers whatever it has read last.
    for (const added_context& context : contexts)
        session.add_context(context);
    json::object stored{{"text", prompt}};
    if (!session.prompted_by().empty())
        stored["prompted_by"] = session.prompted_by();
    session.events().emit(event_type::prompt, std::move(stored));
    co_return std::nullopt;
}

task<std::optional<added_context>> run_stop_hooks(plugin_session& session, const registry& offered,
                                                  ending& end, json::object facts,
                                                  std::stop_token stop) {
    for (const hook& asked : offered.hooks(hook_event::stop)) {
        facts["outcome"] = name_of(end.outcome);
        facts["text"] = end.text;
        facts["output"] = end.output;
        const std::string payload = support::to_json_text(facts);
        const hook_answer answer = co_await session.ask(asked, payload, stop);
        const json::object& fields = answer.fields;

        if (answer.blocking_failure && end.outcome != turn_outcome::error)
            end = cut_short(turn_outcome::error, asked.name() + ": " + *answer.blocking_failure);
        if (end.outcome != turn_outcome::answer)
            continue;
        if (text_field(fields, "decision") == "continue")
            co_return added_context{asked.name(),
                                    field_or<std::string>(fields, "reason", "Continue.")};
        end.text = field_or(fields, "text", std::move(end.text));
        if (const json::value* output = fields.if_contains("output"))
            end.output = *output;
        if (auto its_refusal = refusal_in(fields, asked))
            end = refused(std::move(*its_refusal));
    }
    co_return std::nullopt;
}

} // namespace belay::gate
