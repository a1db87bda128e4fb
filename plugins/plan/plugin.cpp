// A list of steps that the model keeps for itself.
#include <belay/plugin.hpp>

#include <fmt/core.h>

namespace belay::plan {
namespace {

constexpr auto input_schema = R"({"type": "object", "additionalProperties": false,
  "required": ["todos"], "properties": {
    "todos": {"type": "array", "maxItems": 200, "items": {
      "type": "object", "required": ["content", "status"], "properties": {
        "content": {"type": "string", "minLength": 1, "maxLength": 2000},
        "status": {"type": "string", "enum": ["pending", "in_progress", "completed"]}}}}}})";

tool_result write_todos(tool_call& call) {
    const json::array& todos = array_field(call.input(), "todos");
    std::string lines;
    std::size_t completed = 0;
    for (const json::value& todo : todos) {
        const std::string_view status = text_field(todo.as_object(), "status");
        completed += status == "completed" ? 1 : 0;
        lines += fmt::format("\n[{}] {}", status, text_field(todo.as_object(), "content"));
    }
    call.update_state("todos", todos);
    return {.content = todos.empty()
                           ? "The plan is empty."
                           : fmt::format("{} of {} done.{}", completed, todos.size(), lines),
            .data = {{"old_todos", array_field(call.state(), "todos")}, {"todos", todos}},
            .reminder = todos.empty() ? "" : "Your plan, as you last wrote it:" + lines};
}

void setup(instance& plugin) {
    plugin.add_tool({.name = "todo_write",
                     .description = "Keep a plan for a task of several steps. Send the whole list "
                                    "each time, with the status of each step.",
                     .risk = risk::read,
                     .input_schema = input_schema,
                     .non_blocking = true},
                    write_todos);
}

} // namespace
} // namespace belay::plan

BELAY_PLUGIN(.name = "plan", .version = BELAY_VERSION,
             .description = "Keeps the model's list of steps.", .setup = belay::plan::setup)
