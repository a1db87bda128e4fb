// Checks 4 to 7: the plugin's description and listing.
#include "conformance/checks.hpp"
#include "conformance/test_instance.hpp"
#include "gate/registry.hpp"
#include "schema/pointer.hpp"
#include "support/json/json_text.hpp"
#include "support/text/names.hpp"
#include "support/text/text.hpp"

namespace belay::conformance {
namespace {

std::string description_of(const belay_plugin_v1& functions) {
    const belay_bytes text = functions.describe();
    return text.data ? std::string(text.data, text.size) : "";
}

/// What a new instance answers to its creation.
json::object listing_answer(fixture& env) {
    json::object answer;
    env.found->suppressing([&] {
        test_instance instance(env);
        answer = instance.creation();
        instance.destroy();
    });
    return answer;
}

plugin::listing listing_of(fixture& env) {
    return plugin::read_listing(listing_answer(env), std::nullopt);
}

/// Why the value does not suit this property; empty if it does.
std::string misfit(const schema::validator& rules, std::string_view property,
                   const json::value& value) {
    json::object instance;
    instance[property] = value;
    std::vector<schema::violation> violations = rules.validate(instance);
    std::erase_if(violations, [&](const schema::violation& found) {
        return !schema::points_within(found.pointer, schema::child_pointer("", property));
    });
    return violations.empty() ? "" : schema::describe(violations);
}

void check_examples(findings& found, const schema::validator& rules, std::string_view whose) {
    const auto reject = [&](const std::string& why) {
        found.reject(fail("an example in {} does not satisfy it: {}", whose, why));
    };
    const json::object& source = rules.source().as_object();
    for (const json::value& example : array_field(source, "examples"))
        if (const auto violations = rules.validate(example); !violations.empty())
            reject(schema::describe(violations));

    for (const auto& property : object_field(source, "properties")) {
        const json::object& keywords =
            object_field(object_field(source, "properties"), property.key());
        for (const json::value& example : array_field(keywords, "examples"))
            if (const std::string why = misfit(rules, property.key(), example); !why.empty())
                reject(why);
        if (const json::value* preset = keywords.if_contains("default"))
            if (const std::string why = misfit(rules, property.key(), *preset); !why.empty())
                found.warn(fail("a default in {} does not satisfy it: {}", whose, why));
    }
}

void check_tool(findings& found, const plugin::listed_tool& tool) {
    const std::string& name = tool.entry.name;
    if (!support::is_plain_name(name, gate::max_tool_name_bytes))
        found.reject(fail(
            R"(it names a tool "{}"; model providers take 1 to 64 letters, digits, _ or -)", name));

    const std::string whose = "the input schema of " + name;
    const auto rules = schema::validator::compile(tool.input_schema);
    if (!rules) {
        const failure why = fail("{} cannot be enforced: {}", whose, rules.error().message);
        return tool.optional ? found.warn(why) : found.reject(why);
    }
    if (text_field(tool.input_schema, "type") != "object")
        found.warn(
            fail(R"({} does not have "type": "object", which model providers ask for)", whose));
    check_examples(found, *rules, whose);
}

} // namespace

void check_table(fixture& env) {
    const plugin::library& loaded = env.library();
    if (env.entry_point()()->reserved != 0)
        env.found->reject(fail("`reserved` in its belay_entry is set; it must be zero"));
    if (const std::string text = description_of(*loaded.functions);
        support::valid_utf8(text) != text)
        env.found->reject(fail("its description is not valid UTF-8, which all text must be"));
    if (loaded.description.version.empty() || loaded.description.summary.empty())
        env.found->reject(fail("its `version` or `description` is empty; both are required"));
    for (const plugin::listed_tool& tool : listing_of(env).tools)
        if (tool.description.empty())
            env.found->warn(fail("the description of {} is empty; a model chooses tools by it",
                                 tool.entry.name));
}

void check_consistency(fixture& env) {
    const belay_plugin_v1& functions = *env.library().functions;
    const std::string first = description_of(functions);
    const std::string second =
        std::async(std::launch::async, description_of, std::cref(functions)).get();
    if (first != second)
        env.found->reject(
            fail("it described itself as {} and then as {}; the description must be the "
                 "same each time",
                 support::shorten(first, 400), support::shorten(second, 400)));

    const json::object listed = listing_answer(env);
    const json::object listed_again = listing_answer(env);
    for (const auto& [list, key] : {std::pair("tools", "name"), std::pair("hooks", "event")}) {
        if (array_field(listed, list) != array_field(listed_again, list))
            env.found->reject(
                fail("two instances with one config listed different {}; they must agree", list));
        std::set<std::string_view> names;
        for (const json::value& entry : array_field(listed, list))
            if (const auto name = text_field(entry.as_object(), key); !names.insert(name).second)
                env.found->reject(
                    fail("it lists {} twice among its {}; each may come once", name, list));
    }
}

void check_interfaces(fixture& env) {
    env.library();
    const belay_entry& entry = *env.entry_point()();
    const std::pair<const char*, std::uint32_t> unknown[]{{"", 1},
                                                          {"belay.unknown", 1},
                                                          {"belay.plug", 1},
                                                          {BELAY_PLUGIN_ID "s", 1},
                                                          {BELAY_PLUGIN_ID ".extra", 1},
                                                          {BELAY_PLUGIN_ID, 0},
                                                          {BELAY_PLUGIN_ID, 2},
                                                          {BELAY_PLUGIN_ID, UINT32_MAX}};
    env.found->step("looking for interfaces that do not exist");
    for (const auto& [id, revision] : unknown)
        if (entry.find_interface(id, revision))
            env.found->reject(
                fail(R"(find_interface("{}", {}) gave a table; it must give null unless )"
                     "both the id and the revision match exactly",
                     id, revision));
}

void check_schemas(fixture& env) {
    if (const auto rules = schema::validator::compile(env.library().description.config_schema))
        check_examples(*env.found, *rules, "its config schema");
    for (const plugin::listed_tool& tool : listing_of(env).tools)
        check_tool(*env.found, tool);
}

} // namespace belay::conformance
