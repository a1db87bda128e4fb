#include "agent/structured_output.hpp"

#include "schema/transform.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <algorithm>
#include <array>

namespace belay::agent {
namespace {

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

constexpr std::string_view model_keyword = "x-model";

enum class hidden_properties { keep, remove };

/// The schema without its `readOnly` properties. It also does not require a top-level property
/// whose `x-model` is "optional" or "hidden": a Stop hook completes those.
json::value part_for_model(const json::value& whole, hidden_properties hidden) {
    json::value part = schema::without_read_only(whole);
    json::object* keywords = part.if_object();
    if (!keywords || object_field(*keywords, "properties").empty())
        return part;
    json::object properties;
    for (auto& [name, rules] : keywords->at("properties").get_object()) {
        const std::string role(rules.is_object() ? text_field(rules.get_object(), model_keyword)
                                                 : "");
        if (!role.empty())
            rules.get_object().erase(model_keyword);
        if (json::value* required = keywords->if_contains("required");
            required && required->is_array() && !role.empty()) {
            json::array& names = required->get_array();
            names.erase(std::remove(names.begin(), names.end(), json::value(name)), names.end());
        }
        if (role != "hidden" || hidden == hidden_properties::keep)
            properties[name] = std::move(rules);
    }
    (*keywords)["properties"] = std::move(properties);
    return part;
}

result<void> check_model_keywords(const json::value& whole) {
    if (!whole.is_object())
        return {};
    for (const auto& [name, rules] : object_field(whole.get_object(), "properties"))
        if (const json::value* role =
                rules.is_object() ? rules.get_object().if_contains(model_keyword) : nullptr;
            role && *role != "optional" && *role != "hidden")
            return fail(R"(#/properties/{}/{}: expected "optional" or "hidden")",
                        std::string_view(name), model_keyword);
    return {};
}

struct text_format {
    std::string_view name;
    std::string pattern;
    std::string_view example;
};

/// The formats that Pydantic gives to the types that it parses from a string.
const auto& text_formats() {
    static const std::string date =
        R"((?!0000)(?:\d{4}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|)"
        R"((?:0[13578]|1[02])-31)|)"
        R"((?:\d\d(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00)-02-29))";
    static const std::string time =
        R"((?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?(?:[Zz]|[+-](?:[01]\d|2[0-3]):[0-5]\d)?)";
    static const std::string octet = R"((?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d))";
    static const std::array<text_format, 8> formats{{
        {"date-time", "^" + date + "[Tt ]" + time + "$", "2026-01-31T14:05:00Z"},
        {"date", "^" + date + "$", "2026-01-31"},
        {"time", "^" + time + "$", "14:05:00"},
        {"duration",
         R"(^-?P(?=T?\d)(?:\d+Y)?(?:\d+M)?(?:\d+W)?(?:\d+D)?)"
         R"((?:T(?=\d)(?:\d+H)?(?:\d+M)?(?:\d+(?:\.\d+)?S)?)?$)",
         "P1DT2H30M"},
        {"uuid", "^[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}$",
         "3f2b8c1e-7a4d-4e9b-b5c6-0d1e2f3a4b5c"},
        {"uri", R"(^[A-Za-z][A-Za-z0-9+.-]*:\S+$)", "https://example.com/page"},
        {"email", R"(^[^@\s]+@[^@\s.]+(?:\.[^@\s.]+)+$)", "name@example.com"},
        {"ipv4", "^" + octet + R"((?:\.)" + octet + "){3}$", "192.0.2.1"},
    }};
    return formats;
}

/// Adds a `pattern` for each known `format`. Validators treat `format` as an annotation, but the
/// consumer of the output will parse the string. A pattern is also enforced inside unions.
void enforce_formats(json::value& schema) {
    if (json::array* branches = schema.if_array())
        std::ranges::for_each(*branches, enforce_formats);
    json::object* keywords = schema.if_object();
    if (!keywords)
        return;
    if (json::value* names = keywords->if_contains("propertyNames"); names && names->is_object())
        names->get_object().emplace("type", "string"); // Property names are always strings.
    for (const char* keyword : {"items", "prefixItems", "additionalProperties", "propertyNames",
                                "anyOf", "oneOf", "allOf"})
        if (json::value* part = keywords->if_contains(keyword))
            enforce_formats(*part);
    for (const char* keyword : {"properties", "patternProperties", "$defs", "definitions"})
        if (json::value* parts = keywords->if_contains(keyword); parts && parts->is_object())
            for (auto& part : parts->get_object())
                enforce_formats(part.value());
    for (const text_format& format : text_formats())
        if (text_field(*keywords, "type") == "string" &&
            text_field(*keywords, "format") == format.name)
            keywords->emplace("pattern", format.pattern);
}

/// A model does better with an example than with the pattern.
std::string with_examples(std::vector<schema::violation> violations) {
    for (schema::violation& found : violations)
        for (const auto& [name, pattern, example] : text_formats())
            if (const auto at = found.message.find(pattern); at != std::string::npos)
                found.message.replace(at, pattern.size(),
                                      fmt::format("the format {}, such as {}", name, example));
    return schema::describe(violations);
}

} // namespace

structured_output::structured_output(schema::validator whole, schema::validator models_part,
                                     bool has_hook_fields)
    : whole_(std::move(whole)), models_part_(std::move(models_part)),
      has_hook_fields_(has_hook_fields), is_wrapped_(admits_no_object(whole_.source())) {}

result<structured_output> structured_output::compile(const json::value& output_schema) {
    auto whole = schema::validator::compile(output_schema);
    if (!whole)
        return whole.error();
    if (const auto valid = check_model_keywords(output_schema); !valid)
        return valid.error();
    json::value part = part_for_model(output_schema, hidden_properties::keep);
    const bool has_hook_fields = part != output_schema;
    enforce_formats(part);
    auto models_part = schema::validator::compile(std::move(part));
    if (!models_part)
        return models_part.error();
    return structured_output(std::move(*whole), std::move(*models_part), has_hook_fields);
}

std::vector<model::tool_offer> structured_output::offers() const {
    const json::value part = part_for_model(schema(), hidden_properties::remove);
    json::object answer_schema = part.is_object() ? part.get_object() : json::object();
    if (is_wrapped_)
        answer_schema = object_with("value", schema::inline_references(part));
    answer_schema["type"] = "object";
    return {
        {std::string(answer_tool), "Give your answer and end the task.", std::move(answer_schema)},
        {std::string(refuse_tool), "Decline a task that you must not or cannot do.",
         object_with("reason", json::object{{"type", "string"}})}};
}

bool structured_output::is_closing_tool(std::string_view name) {
    return name == answer_tool || name == refuse_tool;
}

result<gate::ending> structured_output::read(const model::tool_call& closing) const {
    if (closing.name == refuse_tool) {
        // Accept a refusal even if its input is malformed.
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
    // Drop `readOnly` properties: only hooks may set them.
    output = schema::drop_read_only(schema(), std::move(output));
    if (const auto violations = models_part_.validate(output); !violations.empty())
        return fail("The answer does not fit its schema:\n{}\nCall {} again with this corrected.",
                    with_examples(violations), answer_tool);
    gate::ending answer;
    answer.output = std::move(output);
    return answer;
}

} // namespace belay::agent
