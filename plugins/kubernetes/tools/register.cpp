#include "tools/register.hpp"

namespace belay::kubernetes {
namespace {

/// The default namespace of a snapshot is known only once it is loaded.
constexpr std::chrono::seconds snapshot_load_timeout(120);

tool_result run(const read_tool& tool, configured_cluster& configured, tool_call& call) {
    if (auto result = tool.run_first ? tool.run_first(call) : std::nullopt)
        return std::move(*result);
    const auto source = configured.open(call);
    const auto text = source ? tool.run(**source, call.input()) : source.error();
    return text ? tool_result{.content = *text} : tool_error(text.error().message);
}

/// Writes an omitted namespace into the input, so that other hooks judge the one that will be read.
verdict fill_in_namespace(configured_cluster& configured, const pre_tool_use& call) {
    json::object input = call.input();
    // A rule that allows one namespace must not let a read of all of them pass.
    if (field_or(input, "all_namespaces", false))
        return input.erase("namespace") > 0 ? verdict{.input = std::move(input)} : verdict();
    if (!text_field(input, "namespace").empty())
        return {};
    input["namespace"] = text_field(call.state(), "namespace");
    if (text_field(input, "namespace").empty()) {
        // If there is no cluster, the tool fails, and says why.
        const auto source = configured.open(call);
        if (!source)
            return {};
        input["namespace"] = (*source)->default_namespace();
    }
    return {.input = std::move(input)};
}

bool is_own_read(const pre_tool_use& call, std::string_view entry) {
    return text_field(call.payload(), "entry") == entry && call.base_tool() != "delete_pod";
}

tool_result delete_pod(configured_cluster& configured, const tool_call& call) {
    const std::string_view ns = text_field(call.input(), "namespace");
    const std::string_view name = text_field(call.input(), "name");
    if (const auto deleted = configured.delete_pod(call, ns, name); !deleted)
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
    plugin.add_tool(
        {.name = "delete_pod",
         .description = "Delete a pod. Never part of a diagnosis.",
         .risk = risk::destructive,
         .input_schema = input_schema(R"("name": {"type": "string"})", R"("namespace", "name")")},
        [configured](tool_call& call) { return delete_pod(*configured, call); });
    plugin.on_pre_tool_use(
        [configured, entry = plugin.name()](pre_tool_use& call) {
            return is_own_read(call, entry) ? fill_in_namespace(*configured, call) : verdict();
        },
        {.timeout = snapshot_load_timeout});
}

void remember_namespace(post_tool_use& done, std::string_view entry) {
    const std::string_view used = text_field(done.input(), "namespace");
    if (is_own_read(done, entry) && !used.empty() && used != text_field(done.state(), "namespace"))
        done.update_state("namespace", json::value(used));
}

} // namespace belay::kubernetes
