#include <belay/instance.hpp>

#include "bytes.hpp"

#include <stdexcept>

namespace belay {
namespace {

void put(json::object& answer, std::string_view key, const std::string& text) {
    if (!text.empty())
        answer[key] = text;
}

template <class T>
void put(json::object& answer, std::string_view key, const std::optional<T>& value) {
    if (value)
        answer[key] = *value;
}

void put_decision(json::object& answer, std::string_view decision,
                  const std::optional<std::string>& reason) {
    if (reason) {
        answer["decision"] = decision;
        answer["reason"] = *reason;
    }
}

json::object to_json(const tool_result& result) {
    json::object answer{
        {"content", result.content}, {"is_error", result.is_error}, {"data", result.data}};
    put(answer, "reminder", result.reminder);
    if (result.unknown_effect)
        answer["unknown_effect"] = true;
    return answer;
}

json::object to_json(const prompt_answer& given) {
    json::object answer;
    put(answer, "prompt", given.prompt);
    put(answer, "context", given.context);
    put_decision(answer, "refuse", given.refuse);
    put(answer, "note", given.note);
    put(answer, "reminder", given.reminder);
    put(answer, "group", given.group);
    if (!given.covers.empty())
        answer["covers"] = json::value_from(given.covers);
    json::array calls;
    for (const auto& [tool, input] : given.calls)
        calls.emplace_back(json::object{{"tool", tool}, {"input", input}});
    if (!calls.empty())
        answer["calls"] = std::move(calls);
    return answer;
}

json::object to_json(const verdict& given) {
    json::object answer;
    if (given.decision)
        answer["decision"] = name_of(*given.decision);
    if (given.risk)
        answer["risk"] = name_of(*given.risk);
    put(answer, "reason", given.reason);
    put(answer, "input", given.input);
    if (!given.state_if_run.empty())
        answer["state_if_run"] = given.state_if_run;
    if (!given.approval_scopes.empty())
        answer["approval_scopes"] = json::value_from(given.approval_scopes);
    if (given.needs_network)
        answer["needs_network"] = true;
    if (given.approvable)
        answer["approvable"] = true;
    put(answer, "context", given.context);
    put(answer, "note", given.note);
    return answer;
}

json::object to_json(const result_answer& given) {
    json::object answer;
    put(answer, "content", given.content);
    put(answer, "is_error", given.is_error);
    put(answer, "context", given.context);
    put_decision(answer, "refuse", given.refuse);
    put(answer, "note", given.note);
    return answer;
}

json::object to_json(const stop_answer& given) {
    json::object answer;
    put_decision(answer, "continue", given.send_back);
    put_decision(answer, "refuse", given.refuse);
    put(answer, "text", given.text);
    put(answer, "output", given.output);
    put(answer, "note", given.note);
    return answer;
}

/// Turns a typed handler into one that takes the raw call and gives the answer's JSON.
template <class Answer, class Call>
auto untyped(std::function<Answer(Call&)> handler) {
    return [handler = std::move(handler)](const belay_host& host, const belay_call& raw,
                                          std::stop_token stop) {
        Call call(host, raw, std::move(stop));
        json::object answer;
        if constexpr (std::is_void_v<Answer>)
            handler(call);
        else
            answer = to_json(handler(call));
        if (!call.state_patch().empty())
            answer["state"] = call.state_patch();
        return answer;
    };
}

json::object scheduling(std::optional<std::chrono::milliseconds> timeout, bool non_blocking) {
    json::object listed{{"non_blocking", non_blocking}};
    if (timeout)
        listed["timeout_s"] = std::chrono::duration<double>(*timeout).count();
    return listed;
}

} // namespace

instance::instance(const belay_host& host, const belay_call& creation)
    : host_(host, BELAY_NO_CALL), name_(detail::to_view(creation.name)),
      settings_(detail::parse_object(detail::to_view(creation.payload))) {
    for (const char* list : {"tools", "hooks", "protect", "warnings"})
        listing_[list].emplace_array();
}

std::vector<std::filesystem::path> instance::private_paths() const {
    const auto paths = field_or<std::vector<std::string>>(settings_, "private_paths");
    return {paths.begin(), paths.end()};
}

std::optional<std::chrono::milliseconds> instance::timeout() const {
    if (!settings_.contains("timeout_s"))
        return std::nullopt;
    return std::chrono::round<std::chrono::milliseconds>(
        std::chrono::duration<double>(field_or(settings_, "timeout_s", 0.0)));
}

void instance::add_tool(tool_options options, std::function<tool_result(tool_call&)> handler) {
    json::object listed = scheduling(options.timeout, options.non_blocking);
    listed["name"] = options.name;
    listed["description"] = options.description;
    listed["risk"] = name_of(options.risk);
    if (options.optional)
        listed["optional"] = true;
    if (options.network_configured)
        listed["network_configured"] = true;
    try {
        listed["input_schema"] = detail::parse_object(options.input_schema);
    } catch (const std::exception&) {
        throw std::invalid_argument("the input schema of " + options.name +
                                    " is not a JSON object");
    }
    add_entry(BELAY_CALL_TOOL, options.name, untyped(std::move(handler)));
    if (options.preview) {
        listed["preview"] = true;
        add_entry(BELAY_CALL_PREVIEW, options.name,
                  untyped<tool_result, tool_call>(
                      [preview = std::move(options.preview)](tool_call& call) {
                          return tool_result{.content = preview(call)};
                      }));
    }
    listing_["tools"].get_array().emplace_back(std::move(listed));
}

void instance::on_user_prompt_submit(std::function<prompt_answer(user_prompt_submit&)> handler,
                                     const hook_options& options) {
    add_hook("UserPromptSubmit", options, untyped(std::move(handler)));
}

void instance::on_pre_tool_use(std::function<verdict(pre_tool_use&)> handler,
                               const hook_options& options) {
    add_hook("PreToolUse", options, untyped(std::move(handler)));
}

void instance::on_post_tool_use(std::function<result_answer(post_tool_use&)> handler,
                                const hook_options& options) {
    add_hook("PostToolUse", options, untyped(std::move(handler)));
}

void instance::on_stop(std::function<stop_answer(stop&)> handler, const hook_options& options) {
    add_hook("Stop", options, untyped(std::move(handler)));
}

void instance::observe(std::function<void(on_event&)> handler, const hook_options& options) {
    add_hook("OnEvent", options, untyped(std::move(handler)));
}

void instance::protect(const std::filesystem::path& path) {
    listing_["protect"].get_array().emplace_back(path.native());
}

void instance::hide(std::string_view gitignore_lines) {
    listing_.emplace("hide", json::array())
        .first->value()
        .get_array()
        .emplace_back(gitignore_lines);
}

void instance::warn(std::string_view message) {
    listing_["warnings"].get_array().emplace_back(message);
}

void instance::add_entry(std::uint32_t kind, const std::string& name, entry handler) {
    if (!entries_.emplace(entry_key(kind, name), std::move(handler)).second)
        throw std::invalid_argument(name + " was added twice");
}

void instance::add_hook(const std::string& event, const hook_options& options, entry handler) {
    add_entry(BELAY_CALL_HOOK, event, std::move(handler));
    json::object listed = scheduling(options.timeout, options.non_blocking);
    listed["event"] = event;
    if (!options.types.empty())
        listed["types"] = json::value_from(options.types);
    if (options.can_answer)
        listed["can_answer"] = true;
    if (options.can_group)
        listed["can_group"] = true;
    listing_["hooks"].get_array().emplace_back(std::move(listed));
}

} // namespace belay
