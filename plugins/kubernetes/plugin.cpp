// Reads a cluster or a snapshot, and checks diagnoses by code.
#include "cluster/live_cluster.hpp"
#include "cluster/snapshot.hpp"
#include "tools/runbook.hpp"
#include "tools/tools.hpp"

#include <belay/plugin.hpp>

#include <stdexcept>

namespace belay::kubernetes {
namespace {

constexpr std::chrono::seconds check_timeout(120);

/// The cluster that the config names. It is opened on first use, so that the plugin loads where
/// there is none, and again after a failure.
class configured_cluster {
public:
    explicit configured_cluster(const json::object& config)
        : folder_(text_field(config, "snapshot")),
          search_(kubeconfig_search::from_environment(text_field(config, "kubeconfig"),
                                                      std::string(text_field(config, "context")))) {
    }

    std::vector<std::filesystem::path> kubeconfigs() const {
        return search_.file.empty() ? search_.merged : std::vector{search_.file};
    }

    reading<std::shared_ptr<cluster>> open(const call& caller) {
        if (!folder_.empty())
            return stored();
        const auto server = connect();
        if (!server)
            return server.error();
        return std::shared_ptr<cluster>(std::make_shared<live_cluster>(**server, types_, caller));
    }

    reading<connection*> connect() {
        if (!folder_.empty())
            return read_error{"A snapshot cannot be changed."};
        const std::lock_guard lock(mutex_);
        if (!server_) {
            auto found = find_access(search_);
            if (!found)
                return read_error{"No cluster to read: " + found.error().message};
            server_.emplace(std::move(*found));
        }
        return &*server_;
    }

private:
    reading<std::shared_ptr<cluster>> stored() {
        const std::lock_guard lock(mutex_);
        if (!snapshot_) {
            const auto loaded = snapshot::load(folder_);
            if (!loaded)
                return read_error{"Cannot load the snapshot: " + loaded.error().message};
            snapshot_ = *loaded;
        }
        return snapshot_;
    }

    const std::filesystem::path folder_;
    const kubeconfig_search search_;
    std::mutex mutex_;
    std::shared_ptr<cluster> snapshot_;
    std::optional<connection> server_;
    type_cache types_;
};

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
    const std::string space = given.empty() ? (*server)->default_namespace() : std::string(given);
    if (const auto deleted = (*server)->delete_pod(call, space, name); !deleted)
        return tool_error(deleted.error().message);
    return {.content = fmt::format("Pod {}/{} is being deleted.", space, name)};
}

void setup(instance& plugin) {
    // Or a model would be paid to find the typo.
    const std::filesystem::path stored = text_field(plugin.config(), "snapshot");
    if (std::error_code ignored; !stored.empty() && !std::filesystem::exists(stored, ignored))
        throw std::invalid_argument(
            fmt::format("there is no {}; set `snapshot` to a folder or file of kubectl's output",
                        stored.native()));

    const auto configured = std::make_shared<configured_cluster>(plugin.config());
    // A kubeconfig can name a program to run.
    for (const std::filesystem::path& file : configured->kubeconfigs())
        plugin.protect(std::filesystem::absolute(file));

    for (const read_tool& tool : read_tools())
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
    plugin.on_stop(
        [configured](stop& end) -> stop_answer {
            if (end.outcome() != "answer" || !is_runbook(end.output()))
                return {};
            return check_runbook(end.output(), [&] { return configured->open(end); });
        },
        {.timeout = check_timeout});
}

constexpr std::string_view config_schema = R"({"type": "object", "properties": {
    "kubeconfig": {"type": "string", "format": "path",
        "description": "By default KUBECONFIG, ~/.kube/config or the pod's service account."},
    "context": {"type": "string", "description": "By default the kubeconfig's current one."},
    "snapshot": {"type": "string", "format": "path",
        "description": "A folder of kubectl's output, to read in place of a cluster."}}})";

} // namespace
} // namespace belay::kubernetes

BELAY_PLUGIN(.name = "kubernetes", .version = BELAY_VERSION,
             .description = "Reads a cluster or a snapshot, and checks diagnoses by code.",
             .config_schema = belay::kubernetes::config_schema, .setup = belay::kubernetes::setup)
