#include "tools/register.hpp"

namespace belay::kubernetes {
namespace {

/// Small models name the namespace once and then leave it out, so a session keeps the last one.
json::object with_namespace(tool_call& call) {
    json::object input = call.input();
    const std::string_view given = text_field(call.input(), "namespace");
    const std::string_view last = text_field(call.state(), "namespace");
    if (given.empty())
        input["namespace"] = last;
    else if (given != last)
        call.update_state("namespace", input["namespace"]);
    return input;
}

tool_result run(const read_tool& tool, configured_cluster& configured, tool_call& call) {
    const auto source = configured.open(call);
    const auto text = source ? tool.run(**source, with_namespace(call)) : source.error();
    return text ? tool_result{.content = *text} : tool_error(text.error().message);
}

tool_result delete_pod(configured_cluster& configured, const tool_call& call) {
    const auto server = configured.connect();
    if (!server)
        return tool_error(server.error().message);
    const std::string_view name = text_field(call.input(), "name");
    const std::string_view given = text_field(call.input(), "namespace");
    const std::string ns = given.empty() ? (*server)->default_namespace() : std::string(given);
    if (const auto deleted = (*server)->delete_pod(call, ns, name); !deleted)
        return tool_error(deleted.error().message);
    return {.content = fmt::format("Pod {}/{} is being deleted.", ns, name)};
}

} // namespace

void add_tools(instance& plugin, const std::shared_ptr<configured_cluster>& configured,
               std::vector<read_tool> tools) {
    std::ranges::move(read_tools(), std::back_inserter(tools));
    for (const read_tool& tool : tools)
        plugin.add_tool(
            {.name = tool.name,
             .description = tool.description,
             .risk = risk::read,
             .input_schema = tool.input_schema},
            [configured, tool](tool_call& call) { return run(tool, *configured, call); });
    plugin.add_tool({.name = "delete_pod",
                     .description = "Delete a pod. Destructive; never part of a diagnosis.",
                     .risk = risk::destructive,
                     .input_schema = input_schema(R"("name": {"type": "string"})", R"("name")")},
                    [configured](tool_call& call) { return delete_pod(*configured, call); });
}

} // namespace belay::kubernetes
