// Reads a cluster or a snapshot, and checks diagnoses by code.
#include "cluster/configured_cluster.hpp"
#include "runbook/hooks.hpp"
#include "tools/register.hpp"
#include "tools/tools.hpp"

#include <belay/plugin.hpp>

#include <stdexcept>

namespace belay::kubernetes {
namespace {

void setup(instance& plugin) {
    const auto configured = std::make_shared<configured_cluster>(plugin.config());
    // A kubeconfig can name a program to run.
    for (const std::filesystem::path& file : configured->kubeconfigs())
        plugin.protect(std::filesystem::absolute(file));

    const auto options = engine_options::from(plugin.config());
    if (!options)
        throw std::invalid_argument(options.error().message);

    std::vector<read_tool> tools = diagnosis_tools(*options);
    add_about_input(*std::ranges::find(tools, "scan_namespace", &read_tool::name), configured,
                    *options);
    add_tools(plugin, configured, std::move(tools));
    add_runbook_hooks(plugin, configured, *options);
}

constexpr std::string_view config_schema = R"({"type": "object", "properties": {
    "kubeconfig": {"type": "string", "format": "path",
        "description": "By default KUBECONFIG, ~/.kube/config or the pod's service account."},
    "context": {"type": "string", "description": "By default the kubeconfig's current one."},
    "namespace": {"type": "string", "description": "The default one. By default the context's."},
    "namespaces": {"type": "array", "minItems": 1, "uniqueItems": true,
        "items": {"type": "string", "pattern": "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"},
        "description": "The only ones that may be read. By default any."},
    "scan_first": {"type": "boolean",
        "description": "Scan what each prompt is about, before the model's first turn."},
    "mute": {"type": "array", "description": "Findings that a scan leaves out. * matches any text.",
        "items": {"type": "object", "additionalProperties": false, "minProperties": 1,
            "properties": {"kind": {"type": "string", "minLength": 1},
                "namespace": {"type": "string", "minLength": 1},
                "name": {"type": "string", "minLength": 1},
                "cause": {"type": "string", "minLength": 1},
                "subcause": {"type": "string", "minLength": 1}}}},
    "log_signatures": {"type": "string", "format": "path",
        "description": "A file of log patterns, tried before the built-in ones."},
    "snapshot": {"type": "string", "format": "path",
        "description": "A folder, archive or file of kubectl's output, to read instead."}}})";

} // namespace
} // namespace belay::kubernetes

BELAY_PLUGIN(.name = "kubernetes", .version = BELAY_VERSION,
             .description = "Reads a cluster or a snapshot, and checks diagnoses by code.",
             .config_schema = belay::kubernetes::config_schema, .setup = belay::kubernetes::setup)
