#include "support/claude/tools.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace belay::claude {
namespace {

/// If several Claude Code tools map to one of Belay's, the first is used for the reverse mapping.
const std::vector<tool>& shared_tools() {
    // clang-format off
    static const std::vector<tool> tools{
        {"Bash", "bash", risk::unknown,
         {{"command", "command"}, {"timeout_s", "timeout", conversion::milliseconds}}},
        {"Monitor", "bash", risk::unknown,
         {{"command", "command"}, {"timeout_s", "timeout_ms", conversion::milliseconds}}},
        {"PowerShell", "bash", risk::unknown,
         {{"command", "command"}, {"timeout_s", "timeout", conversion::milliseconds}}},
        {"Read", "read_file", risk::read,
         {{"file_path", "file_path"}, {"offset", "offset"}, {"limit", "limit"}}},
        {"Write", "write_file", risk::write, {{"file_path", "file_path"}, {"content", "content"}}},
        {"Edit", "edit_file", risk::write,
         {{"file_path", "file_path"}, {"old_string", "old_string"}, {"new_string", "new_string"},
          {"replace_all", "replace_all"}}},
        {"MultiEdit", "edit_file", risk::write,
         {{"file_path", "file_path"}, {"old_string", ""}, {"new_string", ""}}},
        {"NotebookEdit", "edit_file", risk::write,
         {{"file_path", "notebook_path"}, {"old_string", ""}, {"new_string", "new_source"}}},
        {"Glob", "glob", risk::read,
         {{"pattern", "pattern"}, {"path", "path"}, {"limit", ""}, {"all", ""}, {"exclude", ""}}},
        {"Grep", "grep", risk::read,
         {{"pattern", "pattern"}, {"path", "path"}, {"glob", "glob"}, {"ignore_case", "-i"},
          {"context", "-C"}, {"files_only", "output_mode", conversion::output_mode},
          {"limit", "head_limit"}, {"all", ""}, {"exclude", ""}}},
        {"TodoWrite", "todo_write", risk::read, {{"todos", "todos"}}}};
    // clang-format on
    return tools;
}

// clang-format off
constexpr std::array other_tools{
    "Agent", "AskUserQuestion", "BashOutput", "CronCreate", "CronDelete", "CronList",
    "EnterPlanMode", "EnterWorktree", "ExitPlanMode", "ExitWorktree", "KillShell",
    "ListMcpResourcesTool", "LSP", "ReadMcpResourceTool", "SendMessage",
    "Skill", "Task", "TaskCreate", "TaskGet", "TaskList", "TaskOutput", "TaskStop", "TaskUpdate",
    "ToolSearch", "WebFetch", "WebSearch"};
// clang-format on

template <class Item>
const Item* find_by(const std::vector<Item>& items, std::string_view Item::* side,
                    std::string_view name) {
    const auto found = std::ranges::find(items, name, side);
    return found == items.end() || name.empty() ? nullptr : &*found;
}

/// A whole number is written as one: scripts compare it as text.
json::value number(double value) {
    constexpr double exact_up_to = 1e15;
    if (std::abs(value) < exact_up_to && value == std::round(value))
        return static_cast<std::int64_t>(value);
    return value;
}

json::value in_belay_units(conversion how, const json::value& value) {
    if (how == conversion::milliseconds && value.is_number())
        return number(value.to_number<double>() / 1000);
    if (how == conversion::output_mode)
        return value != "content";
    return value;
}

json::value in_claude_units(conversion how, const json::value& value) {
    if (how == conversion::milliseconds && value.is_number())
        return number(std::round(value.to_number<double>() * 1000));
    if (how == conversion::output_mode)
        return value == true ? "files_with_matches" : "content";
    return value;
}

std::string joined(const json::array& edits, std::string_view key) {
    std::string text;
    for (const json::value& edit : edits)
        if (edit.is_object())
            text.append(text.empty() ? "" : "\n").append(text_field(edit.get_object(), key));
    return text;
}

/// Applies to `target` the differences between `before` and `after`. Translating an input loses
/// detail, so unchanged fields are left as they are.
void apply_changes(json::object& target, const json::object& before, const json::object& after) {
    for (const auto& item : after)
        if (const json::value* old = before.if_contains(item.key()); !old || *old != item.value())
            target[item.key()] = item.value();
}

} // namespace

json::object tool::to_belay(const json::object& input) const {
    json::object ours;
    for (const auto& item : input)
        if (!find_by(fields, &field::claude, item.key()))
            ours[item.key()] = item.value();
    // Done second, so that an unmapped field cannot override the one that the tool acts on.
    for (const field& known : fields)
        if (const json::value* value = input.if_contains(known.claude); value && !value->is_null())
            ours[known.belay] = in_belay_units(known.conversion, *value);

    if (name == "Grep")
        ours.emplace("files_only", true);
    if (name == "PowerShell")
        ours["shell"] = "powershell";
    if (name == "NotebookEdit")
        ours["old_string"] = "";
    if (name == "MultiEdit")
        for (const char* key : {"old_string", "new_string"})
            ours[key] = joined(array_field(input, "edits"), key);
    return ours;
}

json::object tool::to_claude(const json::object& input) const {
    json::object theirs;
    for (const auto& item : input) {
        const field* known = find_by(fields, &field::belay, item.key());
        if (!known)
            theirs.emplace(item.key(), item.value());
        else if (!known->claude.empty())
            theirs[known->claude] = in_claude_units(known->conversion, item.value());
    }

    if (name == "Grep")
        theirs.emplace("output_mode", "content");
    if (json::value* todos = theirs.if_contains("todos"); todos && todos->is_array())
        for (json::value& todo : todos->get_array())
            if (json::object* step = todo.if_object())
                step->emplace("activeForm", std::string(text_field(*step, "content")));
    return theirs;
}

json::object tool::rewrite_in_belay(const json::object& original,
                                    const json::object& rewritten) const {
    const json::object after = to_belay(rewritten);
    json::object changed = original;
    apply_changes(changed, to_belay(to_claude(original)), after);

    json::object kept;
    for (const auto& item : changed) {
        const field* known = find_by(fields, &field::belay, item.key());
        const bool was_hidden = known && known->claude.empty();
        const bool is_taken = known || original.contains(item.key());
        if (was_hidden || (is_taken && after.contains(item.key())))
            kept[item.key()] = item.value();
    }
    return kept;
}

result<json::object> tool::rewrite_in_claude(const json::object& original,
                                             const json::object& rewritten) const {
    const json::object shown = to_belay(original);
    json::object changed = original;
    apply_changes(changed, to_claude(shown), to_claude(rewritten));

    for (const field& known : fields) {
        const json::value* before = shown.if_contains(known.belay);
        const json::value* after = rewritten.if_contains(known.belay);
        if (known.claude.empty() && after && (!before || *before != *after))
            return fail("a hook changed `{}`, which {} does not have", known.belay, name);
        if (!after && known.conversion == conversion::none)
            changed.erase(known.claude);
    }
    return changed;
}

const tool* find_tool(std::string_view name) {
    return find_by(shared_tools(), &tool::name, name);
}

const tool* find_belay_tool(std::string_view belay_name) {
    return find_by(shared_tools(), &tool::belay_name, belay_name);
}

std::vector<std::string> known_tool_names() {
    std::vector<std::string> names(other_tools.begin(), other_tools.end());
    for (const tool& shared : shared_tools()) {
        names.emplace_back(shared.name);
        names.emplace_back(shared.belay_name);
    }
    return names;
}

} // namespace belay::claude
