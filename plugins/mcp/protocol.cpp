#include "protocol.hpp"

#include "support/json/json_repair.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <algorithm>

namespace belay::mcp {
namespace {

json::object client_info() {
    return {{"name", "belay"}, {"version", BELAY_VERSION}};
}

std::string describe_progress(const json::object& params) {
    std::string text = support::as_text(any_field(params, "progress"));
    if (const json::value& total = any_field(params, "total"); total.is_number())
        text += "/" + support::as_text(total);
    const std::string_view message = text_field(params, "message");
    return message.empty() ? text : fmt::format("{} ({})", message, text);
}

} // namespace

json::object make_request(std::int64_t id, std::string_view method, json::object params,
                          std::string_view revision) {
    json::object meta;
    if (method == "tools/call")
        meta["progressToken"] = id;
    if (revision == modern_revision) {
        meta[meta_key::revision] = revision;
        meta[meta_key::client] = client_info();
        meta[meta_key::capabilities].emplace_object();
    }
    if (!meta.empty())
        params["_meta"] = std::move(meta);
    return {{"jsonrpc", "2.0"}, {"id", id}, {"method", method}, {"params", std::move(params)}};
}

json::object initialize_params(std::string_view revision) {
    return {{"protocolVersion", revision},
            {"capabilities", json::object()},
            {"clientInfo", client_info()}};
}

json::object cancellation(const json::value& id) {
    return notification("notifications/cancelled",
                        {{"requestId", id}, {"reason", "it timed out or was cancelled"}});
}

std::vector<json::object> messages_in(std::string_view text) {
    std::vector<json::object> messages;
    auto parsed = support::parse_json(
        support::without_lone_surrogates(support::valid_utf8(std::string(text))));
    if (!parsed)
        return messages;
    json::array batch;
    if (parsed->is_array())
        batch = std::move(parsed->get_array());
    else
        batch.push_back(std::move(*parsed));
    for (json::value& item : batch)
        if (json::object* message = item.if_object(); message && message->contains("jsonrpc"))
            messages.push_back(std::move(*message));
    return messages;
}

rpc_result read_response(json::object response) {
    if (const json::object* error = response["error"].if_object())
        return rpc_failure{rpc_failure::kind::rejected,
                           fmt::format("error {}: {}", support::as_text(any_field(*error, "code")),
                                       text_field(*error, "message")),
                           *error};
    if (json::object* given = response["result"].if_object())
        return std::move(*given);
    return rpc_failure{rpc_failure::kind::lost,
                       "its response has neither a result object nor an error"};
}

reaction react_to(const json::object& message) {
    const std::string_view method = text_field(message, "method");
    const json::object& params = object_field(message, "params");
    if (const json::value* id = message.if_contains("id"))
        return {.answer = method == "ping" ? success(*id, {})
                                           : error(*id, error_code::unknown_method,
                                                   "this client has no such capability")};
    if (method == "notifications/progress")
        return {.progress = describe_progress(params),
                .progress_token = any_field(params, "progressToken")};
    if (method == "notifications/message")
        return {.log_line = fmt::format("{}: {}", text_field(params, "level"),
                                        support::as_text(any_field(params, "data")))};
    return {};
}

result<std::string> choose_revision(const rpc_result& discovery) {
    if (!discovery && (discovery.error().has_code(error_code::header_mismatch) ||
                       discovery.error().has_code(error_code::missing_capability)))
        return failure{discovery.error().message};
    const json::array& offered =
        discovery ? array_field(*discovery, "supportedVersions")
                  : array_field(object_field(discovery.error().error, "data"), "supported");
    if (offered.empty())
        return std::string(legacy_revisions.front());

    const auto is_offered = [&](std::string_view revision) {
        return std::ranges::find(offered, json::value(revision)) != offered.end();
    };
    if (discovery && is_offered(modern_revision))
        return std::string(modern_revision);
    if (const auto* common = std::ranges::find_if(legacy_revisions, is_offered);
        common != legacy_revisions.end())
        return std::string(*common);
    return fail("it speaks the protocol revisions {}, and Belay speaks {} to {}",
                support::to_json_text(offered), legacy_revisions.back(), modern_revision);
}

} // namespace belay::mcp
