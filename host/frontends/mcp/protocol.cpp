#include "frontends/mcp/protocol.hpp"

#include "support/text/text.hpp"
#include "support/wire/mcp_wire.hpp"

namespace belay::frontends {
namespace {

namespace error_code = mcp::error_code;

json::object capabilities() {
    return {{"tools", json::object()}};
}

json::array all_revisions() {
    json::array revisions(mcp::legacy_revisions.begin(), mcp::legacy_revisions.end());
    revisions.emplace(revisions.begin(), mcp::modern_revision);
    return revisions;
}

/// The manifest may change by the next start, so clients must not cache the response.
json::object uncached(json::object fields) {
    fields["ttlMs"] = 0;
    fields["cacheScope"] = "private";
    return fields;
}

/// MCP requires an object schema at the top and for each property; JSON Schema also allows
/// booleans.
json::object as_input_schema(json::object schema) {
    schema["type"] = "object";
    if (json::value* properties = schema.if_contains("properties"))
        for (auto& property : properties->as_object())
            if (const bool* allowed = property.value().if_bool())
                property.value() = json::parse(*allowed ? "{}" : R"({"not": {}})");
    return schema;
}

json::object describe(const gate::tool& offer) {
    const risk own = offer.listed.risk;
    return {{"name", offer.name},
            {"description", offer.listed.description},
            {"inputSchema", as_input_schema(offer.listed.input_schema)},
            {"annotations",
             {{"readOnlyHint", own == risk::read}, {"destructiveHint", own >= risk::unknown}}}};
}

bool is_id(const json::value& id) {
    return id.is_string() || id.is_number();
}

/// The error for a request whose `_meta` names a revision that it cannot be served under.
std::optional<json::object> check_revision(const json::value& id, const json::object& meta) {
    if (!meta.contains(mcp::meta_key::revision))
        return std::nullopt;
    const std::string_view revision = text_field(meta, mcp::meta_key::revision);
    if (mcp::is_legacy_revision(revision))
        return std::nullopt;
    if (revision != mcp::modern_revision) {
        json::object refusal =
            mcp::error(id, error_code::unsupported_revision, "Unsupported protocol version");
        refusal["error"].as_object()["data"] = {{"supported", all_revisions()},
                                                {"requested", revision}};
        return refusal;
    }
    if (!any_field(meta, mcp::meta_key::capabilities).is_object())
        return mcp::error(id, error_code::invalid_params,
                          fmt::format("_meta lacks {}", mcp::meta_key::capabilities));
    return std::nullopt;
}

mcp_step read_call(const json::value& id, const json::object& params, bool is_modern) {
    const json::value& arguments = any_field(params, "arguments");
    if (!any_field(params, "name").is_string() || !(arguments.is_object() || arguments.is_null()))
        return mcp::error(id, error_code::invalid_params,
                          "tools/call takes a string `name` and an object `arguments`");
    return mcp_call{id, std::string(text_field(params, "name")), object_field(params, "arguments"),
                    any_field(object_field(params, "_meta"), "progressToken"), is_modern};
}

json::object text_block(std::string_view text) {
    return {{"type", "text"}, {"text", text}};
}

} // namespace

mcp_protocol::mcp_protocol(const gate::policy& rules, std::string_view version)
    : rules_(rules), server_info_{{"name", "belay"}, {"version", version}} {
    for (const gate::tool& offer : rules.offered.tools()) {
        json::object described = describe(offer);
        rules.secrets.apply(described);
        tools_.emplace_back(std::move(described));
    }
}

mcp_step mcp_protocol::read(const json::value& message) const {
    if (!message.is_object())
        return mcp::error(nullptr, error_code::invalid_request, "a message must be an object");
    const json::object& fields = message.get_object();
    if (!fields.contains("method") && (fields.contains("result") || fields.contains("error")))
        return {}; // Ignore a response: answering it could start an endless exchange.

    const json::value& id = any_field(fields, "id");
    if (fields.contains("id") && !is_id(id))
        return mcp::error(nullptr, error_code::invalid_request,
                          "`id` must be a string or a number");
    if (text_field(fields, "jsonrpc") != "2.0" || !any_field(fields, "method").is_string())
        return mcp::error(id, error_code::invalid_request,
                          R"(a request needs "jsonrpc": "2.0" and a string `method`)");

    const std::string_view method = text_field(fields, "method");
    const json::object& params = object_field(fields, "params");
    if (id.is_null()) {
        if (method == "notifications/cancelled")
            return mcp_cancellation{any_field(params, "requestId")};
        return {};
    }
    if (const json::value& given = any_field(fields, "params");
        !given.is_object() && !given.is_null())
        return mcp::error(id, error_code::invalid_params, "`params` must be an object");
    return read_request(id, method, params);
}

mcp_step mcp_protocol::read_request(const json::value& id, std::string_view method,
                                    const json::object& params) const {
    const json::object& meta = object_field(params, "_meta");
    if (auto refusal = check_revision(id, meta))
        return std::move(*refusal);
    const bool is_modern = text_field(meta, mcp::meta_key::revision) == mcp::modern_revision;

    if (method == "tools/call")
        return read_call(id, params, is_modern);
    if (method == "tools/list") {
        if (!text_field(params, "cursor").empty())
            return mcp::error(id, error_code::invalid_params, "the list has only one page");
        const json::object list{{"tools", tools_}};
        return succeed(id, is_modern ? uncached(list) : list, is_modern);
    }
    if (method == "server/discover")
        return succeed(
            id,
            uncached({{"supportedVersions", all_revisions()}, {"capabilities", capabilities()}}),
            true);
    if (method == "initialize") {
        const std::string_view wanted = text_field(params, "protocolVersion");
        return mcp::success(
            id, {{"protocolVersion",
                  mcp::is_legacy_revision(wanted) ? wanted : mcp::legacy_revisions.front()},
                 {"capabilities", capabilities()},
                 {"serverInfo", server_info_}});
    }
    if (method == "ping")
        return succeed(id, {}, is_modern);
    return mcp::error(id, error_code::unknown_method,
                      "Method not found: " + support::shorten(method, 100));
}

json::object mcp_protocol::respond(const mcp_call& call, const gate::call_end& end) const {
    if (!rules_.offered.find_tool(call.tool))
        return mcp::error(call.id, error_code::invalid_params, rules_.secrets.masked(end.content));

    // In a run, no model sees a result that a hook has refused.
    const bool is_withheld = end.refusal && end.ruling && end.ruling->decision == decision::allow;
    json::array content;
    content.emplace_back(text_block(
        rules_.secrets.masked(is_withheld ? fmt::format("Refused by {} after the call ran: {}",
                                                        end.refusal->by, end.refusal->reason)
                                          : end.content)));
    for (const gate::added_context& context : end.contexts)
        content.emplace_back(text_block(rules_.secrets.masked(context.text)));
    return succeed(call.id,
                   {{"content", std::move(content)}, {"isError", end.is_error() || is_withheld}},
                   call.is_modern);
}

json::object mcp_protocol::succeed(const json::value& id, json::object fields,
                                   bool is_modern) const {
    if (is_modern) {
        fields["resultType"] = "complete";
        fields["_meta"].emplace_object()[mcp::meta_key::server] = server_info_;
    }
    return mcp::success(id, std::move(fields));
}

} // namespace belay::frontends
