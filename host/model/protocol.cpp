#include "model/protocol.hpp"

#include "model/fields.hpp"
#include "support/json/json_text.hpp"
#include "support/text/names.hpp"

#include <algorithm>

namespace belay::model {
namespace {

/// Extends the last message if that is the user's too: some chat templates refuse two in a row.
void append_user_text(std::string& out, const message& next, std::optional<role> previous) {
    if (previous && is_user(*previous)) {
        const std::size_t seam = out.size() - 2;
        support::append_json_string(out, next.text);
        out.replace(seam, std::string_view(R"("}")").size(), R"(\n\n)");
    } else {
        out += previous ? R"(,{"role":"user")" : R"({"role":"user")";
        append_field(out, "content", next.text);
    }
    out += '}';
}

} // namespace

void chat_protocol::append(std::string& out, const message& next, std::optional<role> previous,
                           bool own) const {
    if (next.from_user())
        return append_user_text(out, next, previous);
    out += previous ? "," : "";
    out += next.from == role::tool ? R"({"role":"tool")" : R"({"role":"assistant")";
    append_field(out, "content", next.text);
    if (next.from == role::tool) {
        append_reference(out, next.calls.front(), own);
    } else if (!next.calls.empty()) {
        out += R"(,"tool_calls":[)";
        for (const past_call& call : next.calls) {
            append_call(out, call, own);
            out += ',';
        }
        out.back() = ']';
    }
    if (own && !next.opaque.contains(responses_items_key))
        append_fields(out, next.opaque);
    out += '}';
}

std::string join_url(std::string_view base, std::string_view path) {
    const std::string_view query = base.substr(std::min(base.find('?'), base.size()));
    base.remove_suffix(query.size());
    while (base.ends_with('/'))
        base.remove_suffix(1);
    const std::size_t host_end = std::min(base.find('/', base.find("//") + 2), base.size());
    for (std::size_t shared = path.size(); shared > 0; shared = path.rfind('/', shared - 1))
        if (base.substr(host_end).ends_with(path.substr(0, shared)))
            return fmt::format("{}{}{}", base, path.substr(shared), query);
    return fmt::format("{}{}{}", base, path, query);
}

json::object function_offer(const tool_offer& tool) {
    json::object function{{"name", tool.name}, {"description", tool.description}};
    function["parameters"] = tool.input_schema;
    return {{"type", "function"}, {"function", std::move(function)}};
}

void set_tools(json::object& fields, json::array tools) {
    if (tools.empty()) {
        fields.erase("tool_choice");
        fields.erase("parallel_tool_calls");
    } else {
        fields["tools"] = std::move(tools);
    }
}

std::string open_list(json::object fields, std::string_view key) {
    fields.erase(key);
    std::string out = support::to_json_text(fields);
    out.back() = ',';
    return out + fmt::format(R"("{}":[)", key);
}

std::string open_messages(json::object fields, std::string_view system_prompt) {
    std::string out = open_list(std::move(fields), "messages");
    if (!system_prompt.empty()) {
        out += R"({"role":"system")";
        append_field(out, "content", system_prompt);
        out += "},";
    }
    return out;
}

void append_field(std::string& out, std::string_view key, std::string_view text) {
    out.append(",\"").append(key).append("\":");
    support::append_json_string(out, text);
}

void append_fields(std::string& out, const json::object& fields) {
    if (fields.empty())
        return;
    const std::string text = support::to_json_text(fields);
    out.append(",").append(text, 1, text.size() - 2);
}

std::string wire_id(const past_call& call, bool own) {
    constexpr std::size_t longest_id = 40;
    return own || support::is_plain_name(call.id, longest_id) ? call.id
                                                              : "call_" + fingerprint(call.id);
}

std::string wire_name(const past_call& call) {
    constexpr std::size_t longest_name = 64;
    std::string name = call.name.empty() ? "unnamed" : call.name.substr(0, longest_name);
    std::ranges::replace_if(name, std::not_fn(support::is_name_character), '_');
    return name;
}

} // namespace belay::model
