#include "analyzers/rules.hpp"

#include "cluster/selector.hpp"

namespace belay::kubernetes {
namespace {

using pod_group = std::vector<const pod_summary*>;

/// Whether the control plane has addresses for the Service; nothing if that cannot be read.
std::optional<bool> has_endpoints(const json::value& service, facts& known) {
    std::optional<bool> found;
    if (const auto& endpoints = known.get("Endpoints", name_of(service)))
        found = !list_at(*endpoints, "subsets").empty();
    if (found.value_or(false))
        return true;
    if (const auto& slices = known.all("EndpointSlice"))
        for (const json::value& slice : *slices)
            if (text_field(map_at(slice, "metadata.labels"), "kubernetes.io/service-name") ==
                name_of(service))
                found = found.value_or(false) || !list_at(slice, "endpoints").empty();
    return found;
}

/// The labels of the pod that comes nearest to the selector, to show the typo beside it.
evidence nearest_labels(const json::object& selector, const pod_list& candidates) {
    const auto likeness = [&](const pod_summary& pod) {
        std::ptrdiff_t score = 0;
        for (const json::key_value_pair& wanted : selector) {
            const std::string value = plain_text(wanted.value());
            const std::string_view label = text_field(pod.labels, wanted.key());
            score += std::ranges::mismatch(value, label).in1 - value.begin();
        }
        return score;
    };
    const auto nearest = std::ranges::max_element(candidates.pods, {}, likeness);
    if (nearest == candidates.pods.end() || likeness(*nearest) == 0)
        return {};
    return {{"Pod/" + nearest->name, "metadata.labels", labels_text(nearest->labels)}};
}

diagnosis diagnose_no_pods(const json::value& service, const pod_list& candidates, facts& known) {
    const json::object& selector = map_at(service, "spec.selector");
    evidence seen{
        {title_of(service), "spec.selector", labels_text(selector)},
        {title_of(service), "selected pods", fmt::format("0 of {}", candidates.pods.size())}};
    // The selector is right if a workload would make such pods, and only has none now.
    for (const std::string_view kind : workload_kinds) {
        const auto& workloads = known.all(kind);
        for (std::size_t index = 0; workloads && index < workloads->size(); ++index) {
            const json::value& workload = (*workloads)[index];
            if (has_labels(map_at(workload, "spec.template.metadata.labels"), selector)) {
                seen.emplace_back(title_of(workload), "spec.template.metadata.labels",
                                  "match the selector, but it has no pods");
                return diagnosis::doubt({}, std::move(seen));
            }
        }
    }
    if (has_endpoints(service, known).value_or(candidates.partial)) {
        seen.emplace_back(title_of(service), "pods", "it may select some that were not read");
        return diagnosis::doubt(causes_between(cause::selector_mismatch, cause::healthy),
                                std::move(seen));
    }
    std::ranges::move(nearest_labels(selector, candidates), std::back_inserter(seen));
    return diagnosis::found(cause::selector_mismatch, std::move(seen));
}

bool declares(const pod_summary& pod, const json::value& target, std::string_view protocol) {
    const auto or_tcp = [](std::string_view name) { return name.empty() ? "TCP" : name; };
    return std::ranges::any_of(pod.ports, [&](const json::value& port) {
        return value_at(port, target.is_string() ? "name" : "containerPort") == target &&
               or_tcp(text_at(port, "protocol")) == or_tcp(protocol);
    });
}

/// A named port must be declared. A numbered one need not be, so it is wrong only if every
/// container says where it listens, and none says there.
diagnosis diagnose_ports(const json::value& service, const pod_group& selected) {
    diagnosis found;
    for (const json::value& port : list_at(service, "spec.ports")) {
        const json::value& target =
            value_at(port, value_at(port, "targetPort").is_null() ? "port" : "targetPort");
        if (std::ranges::any_of(selected, [&](const pod_summary* pod) {
                return declares(*pod, target, text_at(port, "protocol"));
            }))
            continue;
        evidence seen{{title_of(service),
                       fmt::format("spec.ports[{}].targetPort", number_at(port, "port")),
                       plain_text(target)},
                      {"Pod/" + selected.front()->name, "spec.containers[*].ports",
                       plain_text(selected.front()->ports)}};
        if (target.is_string() || std::ranges::all_of(selected, &pod_summary::ports_known))
            return diagnosis::found(cause::port_mismatch, std::move(seen));
        found = diagnosis::doubt({cause::port_mismatch}, std::move(seen));
    }
    return found;
}

} // namespace

diagnosis diagnose_service(const json::value& service, const pod_list& candidates, facts& known) {
    if (text_at(service, "spec.type") == "ExternalName")
        return diagnosis::found(cause::healthy, {observe(service, "spec.externalName")});
    const json::object& selector = map_at(service, "spec.selector");
    if (selector.empty()) {
        if (has_endpoints(service, known).value_or(false))
            return diagnosis::found(cause::healthy,
                                    {{title_of(service), "endpoints", "set without a selector"}});
        return diagnosis::doubt({cause::healthy}, {{title_of(service), "spec.selector",
                                                    "none, and no endpoints were seen"}});
    }
    if (candidates.error)
        return diagnosis::doubt(causes_between(cause::selector_mismatch, cause::healthy),
                                {{title_of(service), "pods", candidates.error->message}});

    pod_group selected;
    for (const pod_summary& pod : candidates.pods)
        if (has_labels(pod.labels, selector))
            selected.push_back(&pod);
    if (selected.empty())
        return diagnose_no_pods(service, candidates, known);
    diagnosis found = diagnose_ports(service, selected);
    if (!found.findings.empty())
        return found;

    const auto ready = std::ranges::count_if(
        selected, [](const pod_summary* pod) { return pod->ready && !pod->terminating; });
    const std::string count = fmt::format("{} ready of {}", ready, selected.size());
    if (ready > 0)
        found.merge(
            diagnosis::found(cause::healthy, {{title_of(service), "selected pods", count}}));
    else
        found.unexplained = {{title_of(service), "selected pods",
                              count + ": diagnose Pod " + selected.front()->name}};
    return found;
}

} // namespace belay::kubernetes
