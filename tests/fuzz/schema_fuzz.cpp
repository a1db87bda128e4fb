// The input is {"schema": SCHEMA, "data": [INSTANCE, ...]}.
#include "schema/evaluation.hpp"
#include "schema/transform.hpp"
#include "schema/validator.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"
#include "tests/fuzz/fuzzing.hpp"

namespace belay::fuzz {
namespace {

void check_instance(const schema::validator& rules, const schema::graph& nodes,
                    const json::value& instance) {
    const auto violations = rules.validate(instance);
    const std::string described = schema::describe(violations);
    require(violations.empty() == schema::evaluation(nodes).fits(instance),
            "what does not fit has a violation");
    require(support::printable(described) == described, "a message cannot steer a terminal");

    const json::value dropped = schema::drop_read_only(rules.source(), instance);
    require(dropped.kind() == instance.kind(), "only members are dropped");
    if (!violations.empty())
        return;
    for (const std::string& pointer : rules.find_format(instance, "path")) {
        json::error_code missing;
        const json::value* found = instance.find_pointer(pointer, missing);
        require(found && found->is_string(), "a format is found at a string", pointer);
    }
}

} // namespace

void check(std::string_view input) {
    const auto given = support::parse_json_object(input);
    if (!given || !given->contains("schema"))
        return;
    const auto rules = schema::validator::compile(given->at("schema"));
    if (!rules)
        return require(!rules.error().message.empty(), "a refusal has a reason");

    const auto nodes = schema::build_graph(rules->source());
    for (const json::value& instance : array_field(*given, "data"))
        check_instance(*rules, **nodes, instance);

    const json::value models_part = schema::without_read_only(rules->source());
    if (schema::validator::compile(models_part)) {
        const std::string shown = support::to_json_text(schema::inline_references(models_part));
        require(support::parse_json(shown, 4 * support::max_json_depth).has_value(),
                "what a model is shown is JSON", shown);
    }
}

} // namespace belay::fuzz
