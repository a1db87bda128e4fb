#include "conformance/samples.hpp"

#include "conformance/findings.hpp"
#include "gate/input.hpp"
#include "gate/tool_hooks.hpp"
#include "journal/events.hpp"
#include "plugin/external_instance.hpp"

#include <algorithm>

namespace belay::conformance {
namespace {

constexpr std::string_view plain_text = "hello";

plugin::instance& owner_named(const std::string& name) {
    thread_local std::map<std::string, plugin::external_instance> owners;
    return owners.try_emplace(name, name).first->second;
}

/// Another plugin's tool, as far as a hook may rely on it.
gate::tool foreign_tool(const std::string& name) {
    json::value input = json::parse(R"({"type": "object", "properties": {
        "command": {"type": "string"},
        "file_path": {"type": "string", "format": "path"},
        "path": {"type": "string", "format": "path"}}})");
    gate::tool made{name, &owner_named("other"), {}, *schema::validator::compile(input)};
    made.listed.entry.name = name;
    if (name == "bash" || name == "read_file") {
        input.as_object()["required"] =
            json::array{json::value(name == "bash" ? "command" : "file_path")};
        made.input = *schema::validator::compile(input);
        made.owner = &owner_named(name == "bash" ? "shell" : "files");
        made.listed.risk = name == "bash" ? risk::unknown : risk::read;
    }
    return made;
}

const plugin::listed_tool* find_tool(const plugin::listing& offered, std::string_view name) {
    const auto found = std::ranges::find_if(
        offered.tools, [&](const plugin::listed_tool& tool) { return tool.entry.name == name; });
    return found == offered.tools.end() ? nullptr : &*found;
}

gate::tool tool_named(const sample_maker& maker, const std::string& name) {
    const plugin::listed_tool* own = find_tool(maker.offered, name);
    if (!own)
        return foreign_tool(name);
    const auto input = schema::validator::compile(own->input_schema);
    if (!input)
        throw check_aborted{rule::schemas,
                            fmt::format("the input schema of {} cannot be enforced: {}", name,
                                        input.error().message)};
    return {name, &owner_named(maker.plugin_name), *own, *input};
}

/// Fills in the fields that the gate adds to a call.
void describe_call(sample& made, const gate::tool& called, const json::object& input,
                   const std::filesystem::path& workspace) {
    auto checked = gate::check_input(called.input, json::value(input), workspace);
    if (!checked)
        throw check_aborted{
            rule::answer,
            fmt::format("the input of {} does not fit {}, so the host would not pass it on: {}",
                        made.label, called.name, checked.error().message)};
    gate::valid_call call;
    call.id = "call_1";
    call.tool = &called;
    call.input = std::move(*checked);
    made.payload = call.payload(called.listed.risk);
    made.input_schema = called.input;
}

json::object totals() {
    return {{"usage", {{"input_tokens", 120}, {"cached_tokens", 0}, {"output_tokens", 30}}},
            {"cost_usd", nullptr},
            {"steps", 2},
            {"calls", 1},
            {"denials", 0},
            {"errors", 0}};
}

json::object event_fields(event_type type, std::string_view text) {
    json::object fields{{"call_id", "call_1"}, {"tool", "bash"}};
    switch (type) {
    case event_type::result:
        fields = totals();
        fields.insert({{"outcome", "answer"}, {"text", text}, {"output", nullptr}});
        return fields;
    case event_type::tool_result:
        fields.insert({{"content", text}, {"is_error", false}, {"status", "ran"}});
        return fields;
    case event_type::tool_decision:
        fields.insert({{"input", json::object{{"command", text}}},
                       {"risk", "unknown"},
                       {"decision", "allow"},
                       {"policy_decision", "ask"},
                       {"by", "user"},
                       {"reason", ""},
                       {"hooks", json::array()}});
        return fields;
    case event_type::tool_start:
        return fields;
    default:
        return {{"text", text}};
    }
}

json::object stored_event(std::string_view type, std::string_view text) {
    json::object event{{"type", type},
                       {"session_id", "conformance"},
                       {"time", "2026-01-01T00:00:00.000Z"},
                       {"seq", 1}};
    const json::object fields = event_fields(journal::parse_event_type(type), text);
    event.insert(fields.begin(), fields.end());
    return event;
}

/// A synthetic event for the hook, with `given` as overrides.
sample hook_sample(const sample_maker& maker, std::string label, const plugin::entry_point& hook,
                   std::string_view text, json::object given) {
    sample made{std::move(label), hook};
    if (hook.name == "UserPromptSubmit") {
        made.payload = {{"prompt", text}, {"source", "new"}};
    } else if (hook.name == "Stop") {
        made.payload = {{"totals", totals()},  {"continuations", 0}, {"output_schema", nullptr},
                        {"outcome", "answer"}, {"text", text},       {"output", nullptr}};
    } else if (hook.name == "OnEvent") {
        const std::string_view type = text_field(given, "type");
        made.payload = stored_event(type.empty() ? "tool_result" : type, text);
    } else {
        const std::string named(text_field(given, "tool"));
        json::object input = object_field(given, "input");
        gate::tool called = tool_named(maker, named.empty() ? "bash" : named);
        if (called.name == "bash" && !given.contains("input"))
            input["command"] = "echo " + std::string(text);
        // A hook's case may use an input that its tool would reject.
        if (!called.input.validate(input).empty())
            called.input = *schema::validator::compile(json::object());
        describe_call(made, called, input, maker.workspace);
        given.erase("input");
        if (hook.name == "PostToolUse")
            made.payload.insert({{"content", text}, {"is_error", false}, {"data", json::object()}});
    }
    for (const auto& field : given)
        made.payload[field.key()] = field.value();
    return made;
}

/// The variants of an event that a hook is tested with: each a name and its fields.
std::vector<std::pair<std::string, json::object>> variants_for(const plugin::listed_hook& hook) {
    const std::string& event = hook.entry.name;
    std::vector<std::pair<std::string, json::object>> variants;
    const auto vary = [&](const char* key, std::initializer_list<const char*> values) {
        for (const char* value : values)
            if (event != "OnEvent" || hook.types.empty() ||
                std::ranges::count(hook.types, value) > 0)
                variants.emplace_back(value, json::object{{key, value}});
    };
    if (event == "UserPromptSubmit") {
        vary("source", {"new", "resumed"});
    } else if (event == "Stop") {
        vary("outcome", {"answer", "limit"});
        if (hook.can_answer)
            variants.emplace_back("no model", json::object{{"no_model", true}, {"text", ""}});
    } else if (event == "OnEvent") {
        vary("type", {"prompt", "tool_decision", "tool_result", "result", "session_end"});
        if (hook.types.empty()) // Only an observer that names it gets it.
            variants.pop_back();
    } else {
        vary("tool", {"bash", "read_file"});
        variants.back().second["input"] = json::object{{"file_path", "notes.txt"}};
    }
    return variants;
}

void add_tool_case(const sample_maker& maker, const author_case& written,
                   std::vector<sample>& samples) {
    if (!find_tool(maker.offered, written.tool))
        throw check_aborted{rule::answer,
                            fmt::format("{} is for the tool {}, which the plugin does not list",
                                        written.label, written.tool)};
    const gate::tool called = tool_named(maker, written.tool);
    sample made{written.label, called.listed.entry, {}, &written, called.listed.risk == risk::read};
    describe_call(made, called, written.fields, maker.workspace);
    if (called.listed.has_preview) {
        sample& preview = samples.emplace_back(made);
        preview.label = "the preview of " + made.label;
        preview.entry.kind = BELAY_CALL_PREVIEW;
        preview.entry.non_blocking = false;
    }
    samples.push_back(std::move(made));
}

sample hook_case(const sample_maker& maker, const author_case& written) {
    for (const plugin::listed_hook& hook : maker.offered.hooks) {
        if (hook.entry.name != written.hook)
            continue;
        sample made = hook_sample(maker, written.label, hook.entry, plain_text, written.fields);
        made.written = &written;
        return made;
    }
    throw check_aborted{rule::answer,
                        fmt::format("{} is for the hook {}, which the plugin does not list",
                                    written.label, written.hook)};
}

} // namespace

std::vector<sample> sample_maker::all(const std::vector<author_case>& cases) const {
    std::vector<sample> samples;
    for (const author_case& written : cases) {
        if (written.tool.empty())
            samples.push_back(hook_case(*this, written));
        else
            add_tool_case(*this, written, samples);
    }
    std::ranges::move(synthetic(plain_text, ""), std::back_inserter(samples));

    // A hook is most likely to rewrite the input of its own plugin's tools.
    for (const plugin::listed_hook& hook : offered.hooks)
        for (const author_case& written : cases)
            if (hook.entry.name == "PreToolUse" && !written.tool.empty())
                samples.push_back(hook_sample(*this, "a made-up PreToolUse for " + written.label,
                                              hook.entry, plain_text,
                                              {{"tool", written.tool}, {"input", written.fields}}));
    return samples;
}

std::vector<sample> sample_maker::synthetic(std::string_view text,
                                            std::string_view text_name) const {
    std::vector<sample> samples;
    for (const plugin::listed_hook& hook : offered.hooks)
        for (const auto& [name, fields] : variants_for(hook))
            samples.push_back(
                hook_sample(*this,
                            fmt::format("a made-up {} ({}){}{}", hook.entry.name, name,
                                        text_name.empty() ? "" : " with ", text_name),
                            hook.entry, text, fields));
    return samples;
}

json::object with_unknown_field(const json::object& object) {
    json::object grown;
    grown[unknown_key] = json::parse(R"({"": [null, true, -9223372036854775808,
        18446744073709551615, 1.5e300, "\u0000\"\\}]\ud83e\uddd7", [[[[[[[[{}]]]]]]]]]})");
    grown.insert(object.begin(), object.end());
    return grown;
}

} // namespace belay::conformance
