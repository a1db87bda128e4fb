#include "settings.hpp"

#include "matcher_check.hpp"

#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace belay::command_hooks {
namespace {

using std::string_view;
using words = std::vector<std::string>;

const words events{"UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "Stop",
                   "SessionStart",     "SessionEnd"};

const words handler_keys{"type",  "command",     "args",      "shell",         "timeout", "if",
                         "async", "asyncRewake", "onFailure", "statusMessage", "once"};

constexpr double longest_timeout_s = 24 * 3600;

double default_timeout_s(string_view event) {
    if (event == "SessionEnd")
        return 1.5;
    return event == "UserPromptSubmit" ? 30 : 600;
}

std::ptrdiff_t line_where_parsing_ends(string_view text) {
    json::error_code ignored;
    const std::size_t parsed = json::stream_parser().write(text, ignored);
    return std::ranges::count(text.substr(0, parsed), '\n') + 1;
}

/// Reads one settings file. A `place` is a JSON path for error messages, such as hooks.Stop[0].
class reader {
public:
    reader(const std::filesystem::path& file, settings& into) : file_(file), into_(into) {}

    void read(const json::object& root) {
        if (const json::object* hooks = typed_field(root, "", "hooks", &json::value::if_object))
            for (const auto& event : *hooks)
                read_event(*hooks, event.key());
        if (const json::object* rules =
                typed_field(root, "", "permissions", &json::value::if_object))
            report_permissions(*rules);
        if (const json::object* env = typed_field(root, "", "env", &json::value::if_object))
            for (const auto& item : *env)
                into_.env[item.key()] = support::as_text(item.value());
        if (!object_field(root, "env").empty())
            warn("env", "only hook scripts get these; for commands, set the shell plugin's `env`");
        if (const bool* off = typed_field(root, "", "disableAllHooks", &json::value::if_bool))
            into_.disabled = *off;

        if (root.contains("modules"))
            warn("modules", "TypeScript hooks are not run");
        for (const std::string& event : events)
            if (root.contains(event))
                warn(event, "this is not run, as it is outside \"hooks\"");
        if (!root.contains("hooks") && !root.contains("disableAllHooks") && !root.contains("env") &&
            !root.contains("permissions") && !root.empty())
            warn("hooks", "the file has no such key, so nothing in it has an effect");
    }

private:
    void warn(string_view place, string_view text) {
        into_.warnings.push_back(fmt::format("{}: {}: {}", file_.native(), place, text));
    }

    void reject(string_view place, string_view text) {
        into_.errors.push_back(fmt::format("{}: {}: {}", file_.native(), place, text));
    }

    /// Null if the field is absent, or is of another type, which is a mistake.
    template <class T>
    const T* typed_field(const json::object& parent, string_view place, string_view key,
                         const T* (json::value::*as_type)() const noexcept) {
        const json::value* value = parent.if_contains(key);
        if (!value || value->is_null())
            return nullptr;
        const T* typed = (value->*as_type)();
        if (!typed)
            reject(fmt::format("{}{}{}", place, place.empty() ? "" : ".", key),
                   fmt::format("it must be of type {}",
                               std::string_view(json::to_string(json::value(T()).kind()))));
        return typed;
    }

    std::string text(const json::object& parent, string_view place, string_view key) {
        const json::string* value = typed_field(parent, place, key, &json::value::if_string);
        return value ? std::string(*value) : "";
    }

    bool flag(const json::object& parent, string_view place, string_view key) {
        const bool* value = typed_field(parent, place, key, &json::value::if_bool);
        return value && *value;
    }

    /// Visits each object of a list, with its place.
    void for_each(const json::object& parent, const std::string& place, string_view key,
                  const std::function<void(const json::object&, const std::string&)>& visit) {
        const json::array* items = typed_field(parent, place, key, &json::value::if_array);
        for (std::size_t index = 0; items && index < items->size(); ++index) {
            const std::string own_place = fmt::format("{}.{}[{}]", place, key, index);
            if (const json::object* item = (*items)[index].if_object())
                visit(*item, own_place);
            else
                reject(own_place, "it must be of type object");
        }
    }

    void read_event(const json::object& hooks, const std::string& event) {
        if (std::ranges::count(events, event) == 0)
            return warn("hooks." + event, fmt::format("Belay does not run this event; it runs {}",
                                                      fmt::join(events, ", ")));
        for_each(hooks, "hooks", event, [&](const json::object& group, const std::string& place) {
            if (!group.contains("hooks"))
                return reject(place, R"(it needs "hooks", a list of handlers)");
            for (const auto& item : group)
                if (item.key() != "matcher" && item.key() != "hooks" && item.key() != "description")
                    warn(place, fmt::format("the key \"{}\" is ignored", string_view(item.key())));
            const matcher chosen = read_matcher(event, group, place);
            for_each(group, place, "hooks", [&](const json::object& handler, const auto& where) {
                read_handler({event, chosen}, handler, where);
            });
        });
    }

    matcher read_matcher(string_view event, const json::object& group, const std::string& place) {
        if (event == "UserPromptSubmit" || event == "Stop") // They have nothing to match.
            return {};
        const std::string source = text(group, place, "matcher");
        const auto compiled = matcher::compile(source);
        if (!compiled) {
            reject(place + ".matcher", compiled.error().message);
            return {};
        }
        for (const std::string& mistake : matcher_mistakes(event, source, *compiled))
            warn(place + ".matcher", mistake);
        return *compiled;
    }

    void read_handler(script made, const json::object& handler, const std::string& place) {
        const std::string type = text(handler, place, "type");
        if (type.empty())
            return reject(place, R"(it needs a "type", such as "command")");
        if (type != "command")
            return warn(place, fmt::format("a handler of type \"{}\" is not run", type));
        made.command = text(handler, place, "command");
        if (made.command.empty())
            return reject(place, R"(it needs a "command")");
        for (const auto& item : handler)
            if (const std::string key = item.key(); std::ranges::count(handler_keys, key) == 0)
                warn(place, fmt::format(R"(the key "{}" is ignored; did you mean "{}"?)", key,
                                        support::nearest_word(key, handler_keys)));

        made.must_succeed = text(handler, place, "onFailure") == "block";
        made.in_background = flag(handler, place, "async") || flag(handler, place, "asyncRewake");
        if (made.in_background)
            warn(place, "it runs in the background, but what it answers never reaches the model");
        if (file_.filename() == "hooks.json")
            made.plugin_root = file_.parent_path().parent_path();
        read_timeout(made, handler, place);
        if (read_launch(made, handler, place) && read_condition(made, handler, place))
            into_.scripts.push_back(std::move(made));
    }

    void read_timeout(script& made, const json::object& handler, const std::string& place) {
        double seconds = default_timeout_s(made.event);
        if (const json::value* given = handler.if_contains("timeout")) {
            if (given->is_number() && given->to_number<double>() > 0)
                seconds = given->to_number<double>();
            else
                reject(place + ".timeout", "it must be a number of seconds above 0");
        }
        seconds = std::min(seconds, made.event == "SessionEnd" ? 60 : longest_timeout_s);
        made.timeout =
            std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(seconds));
    }

    /// False if the script cannot run.
    bool read_launch(script& made, const json::object& handler, const std::string& place) {
        if (const json::array* arguments =
                typed_field(handler, place, "args", &json::value::if_array)) {
            if (std::ranges::all_of(*arguments, &json::value::is_string))
                made.arguments = field_or<words>(handler, "args");
            else
                reject(place + ".args", "it must be a list of strings");
        } else if (const std::string shell = text(handler, place, "shell"); shell == "bash") {
            made.shell = shell;
        } else if (!shell.empty()) {
            warn(place, fmt::format("a handler for the shell \"{}\" is not run", shell));
            return false;
        }
        return true;
    }

    /// False if the script would never run.
    bool read_condition(script& made, const json::object& handler, const std::string& place) {
        const std::string rule = text(handler, place, "if");
        if (rule.empty())
            return true;
        if (made.event.find("ToolUse") == std::string::npos) {
            warn(place, "a handler with \"if\" is run only on tool events");
            return false;
        }
        const auto parsed = condition::parse(rule);
        if (!parsed) {
            reject(place + ".if", parsed.error().message);
            return false;
        }
        if (!parsed->is_understood())
            warn(place + ".if", fmt::format("only the tool's name in {} is checked", rule));
        for (const std::string& mistake : condition_mistakes(rule, made.matcher))
            warn(place + ".if", mistake);
        made.condition = *parsed;
        return true;
    }

    void report_permissions(const json::object& permissions) {
        for (const auto& item : permissions) {
            const std::string place = "permissions." + std::string(item.key());
            const json::array* list = item.value().if_array();
            for (const json::value& rule : list ? *list : json::array(1, item.value()))
                warn(place, fmt::format("{} is not honoured; say it in the manifest, with "
                                        "`permissions`, shell_guard or workspace_guard",
                                        support::as_text(rule)));
        }
    }

    const std::filesystem::path& file_;
    settings& into_;
};

} // namespace

void settings::add(const std::filesystem::path& file, string_view text) {
    text = support::without_bom(text);
    const auto root = support::parse_json_object(text);
    if (root)
        reader(file, *this).read(*root);
    else
        errors.push_back(
            fmt::format("{}:{}: {}; settings are one object, with no comments or trailing commas",
                        file.native(), line_where_parsing_ends(text), root.error().message));
}

} // namespace belay::command_hooks
