#include "agent/structured_output.hpp"

#include "schema/transform.hpp"
#include "support/json_text.hpp"
#include "support/text.hpp"

namespace belay::agent {
namespace {

constexpr std::string_view answer_tool = "final_answer";
constexpr std::string_view refuse_tool = "refuse";

json::object object_with(std::string_view property, json::value schema) {
    json::object object{{"type", "object"}};
    object["properties"].emplace_object()[property] = std::move(schema);
    object["required"].emplace_array().emplace_back(property);
    return object;
}

bool admits_no_object(const json::value& schema) {
    const json::value shown = schema::inline_references(schema);
    const std::string_view type = shown.is_object() ? text_field(shown.get_object(), "type") : "";
    return !type.empty() && type != "object";
}

} // namespace

structured_output::structured_output(schema::validator whole, schema::validator models_part)
    : whole_(std::move(whole)), models_part_(std::move(models_part)),
      is_wrapped_(admits_no_object(whole_.source())) {}

result<structured_output> structured_output::compile(const json::value& output_schema) {
    auto whole = schema::validator::compile(output_schema);
    if (!whole)
        return whole.error();
    auto models_part = schema::validator::compile(schema::without_read_only(output_schema));
    if (!models_part)
        return models_part.error();
    return structured_output(std::move(*whole), std::move(*models_part));
}

std::vector<model::tool_offer> structured_output::offers() const {
    const json::value& part = models_part_.source();
    json::object answer_schema = part.is_object() ? part.get_object() : json::object();
    if (is_wrapped_)
        answer_schema = object_with("value", schema::inline_references(part));
    answer_schema["type"] = "object";
    return {{std::string(answer_tool),
             "Give your final answer and end the task. Call it once, alone, when you are done.",
             std::move(answer_schema)},
            {std::string(refuse_tool),
             "Decline the task and end it. Call it if you are asked for something that you must "
             "not or cannot do.",
             object_with("reason", json::object{{"type", "string"}})}};
}

bool structured_output::is_closing_tool(std::string_view name) {
    return name == answer_tool || name == refuse_tool;
}

result<gate::ending> structured_output::read(const model::tool_call& closing) const {
    if (closing.name == refuse_tool) {
        // A refusal stands however badly it is put.
        const std::string_view reason = text_field(closing.input, "reason");
        return gate::refused(
            {"", "model", std::string(reason.empty() ? "it gave no reason" : reason)});
    }
    if (!closing.defect.empty())
        return fail("Invalid input for {}: {}", answer_tool, closing.defect);
    const json::value* value = is_wrapped_ ? closing.input.if_contains("value") : nullptr;
    return accept(value ? *value : json::value(closing.input));
}

result<gate::ending> structured_output::read(std::string_view text) const {
    auto output = support::parse_json(support::trim(text));
    if (!output)
        return fail("Text is not accepted as the answer. Call {} with your answer, or call {} "
                    "with a reason if you decline the task.",
                    answer_tool, refuse_tool);
    return accept(std::move(*output));
}

result<void> structured_output::check_whole(const json::value& output) const {
    if (const auto violations = whole_.validate(output); !violations.empty())
        return fail("the output does not fit output_schema as the Stop hooks left it; a hook has "
                    "to fill in each required readOnly property: {}",
                    schema::describe(violations));
    return {};
}

result<gate::ending> structured_output::accept(json::value output) const {
    // What is code's to fill in is never taken from the model.
    output = schema::drop_read_only(schema(), std::move(output));
    if (const auto violations = models_part_.validate(output); !violations.empty())
        return fail("The answer does not fit its schema:\n{}\nCall {} again with this corrected.",
                    schema::describe(violations), answer_tool);
    gate::ending answer;
    answer.output = std::move(output);
    return answer;
}

} // namespace belay::agent
