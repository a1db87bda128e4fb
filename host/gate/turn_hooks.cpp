#include "gate/turn_hooks.hpp"

#include "support/json/json_text.hpp"

namespace belay::gate {

std::string_view name_of(outcome ended) {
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
    return fields;
}

task<std::optional<refusal>> submit_prompt(plugin_session& session, const registry& offered,
                                           std::string prompt, std::string_view source,
                                           std::stop_token stop) {
    std::vector<added_context> contexts;
    for (const hook& asked : offered.hooks(hook_event::user_prompt_submit)) {
        const std::string payload =
            support::to_json_text(json::object{{"prompt", prompt}, {"source", source}});
        const hook_answer answer = co_await session.ask(asked, payload, stop);
        if (answer.blocking_failure)
            co_return refusal{"", asked.name(), *answer.blocking_failure};
        if (auto its_refusal = refusal_in(answer.fields, asked))
            co_return its_refusal;
        prompt = field_or(answer.fields, "prompt", std::move(prompt));
        collect_context(contexts, answer.fields, asked);
    }
    // The prompt goes last: a small model answers whatever it has read last.
    for (const added_context& context : contexts)
        session.add_context(context);
    session.events().emit("prompt", {{"text", prompt}});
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

        if (answer.blocking_failure && end.outcome != outcome::error)
            end = cut_short(outcome::error, asked.name() + ": " + *answer.blocking_failure);
        if (end.outcome != outcome::answer)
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
