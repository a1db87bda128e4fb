#include "tools/revisions.hpp"

#include "cluster/selector.hpp"
#include "cluster/target.hpp"
#include "tools/columns.hpp"
#include "tools/template_changes.hpp"
#include "tools/tools.hpp"

#include <map>

namespace belay::kubernetes {
namespace {

constexpr std::size_t max_revisions_listed = 10;
constexpr std::size_t max_changes_listed = 40;

struct stored_revision {
    std::string row;
    json::value pod_template;
};

using revision_history = std::map<std::int64_t, stored_revision>;

reading<json::value> find_rolled_out_workload(cluster& source, const json::value& input) {
    target subject = target::from(input, source);
    if (!text_at(input, "kind").empty())
        return fetch_object(source, subject);
    std::optional<read_error> first_error;
    for (const char* kind : {"Deployment", "StatefulSet", "DaemonSet"}) {
        auto found = source.get(built_in(kind), subject.ns, subject.name);
        if (found)
            return found;
        first_error = first_error.value_or(found.error());
    }
    return *first_error;
}

/// A Deployment keeps its history in ReplicaSets, and the others in ControllerRevisions.
reading<revision_history> read_history(cluster& source, const json::value& workload) {
    const bool in_replica_sets = text_at(workload, "kind") == "Deployment";
    const list_query query{.type = built_in(in_replica_sets ? "ReplicaSet" : "ControllerRevision"),
                           .ns = std::string(text_at(workload, "metadata.namespace")),
                           .labels = labels_text(map_at(workload, "spec.selector.matchLabels"))};
    revision_history history;
    const auto read = for_each(source, query, [&](const json::value& item) {
        if (!refers_to(controller_of(item), workload))
            return;
        const std::string annotated(
            text_field(map_at(item, "metadata.annotations"), "deployment.kubernetes.io/revision"));
        history[number_at(item, "revision", std::strtoll(annotated.c_str(), nullptr, 10))] = {
            list_row(item, source.now()),
            value_at(item, in_replica_sets ? "spec.template" : "data.spec.template")};
    });
    if (!read)
        return read.error();
    return history;
}

} // namespace

reading<std::string> compare_revisions(cluster& source, const json::value& input) {
    const auto workload = find_rolled_out_workload(source, input);
    if (!workload)
        return workload.error();
    if (!is_one_of(text_at(*workload, "kind"), {"Deployment", "StatefulSet", "DaemonSet"}))
        return read_error{"Only a Deployment, StatefulSet or DaemonSet has revisions."};
    const auto history = read_history(source, *workload);
    if (!history)
        return history.error();

    std::string text = fmt::format("Revisions of {}, latest first:\n", title_of(*workload));
    std::size_t listed = 0;
    for (auto one = history->rbegin(); one != history->rend() && listed++ < max_revisions_listed;
         ++one)
        text += fmt::format("{} {}\n", one->first, one->second.row);
    if (history->size() < 2)
        return text + "No earlier revision was found.\n";

    const auto latest = history->rbegin();
    const std::int64_t from = number_at(input, "from", std::next(latest)->first);
    if (!history->contains(from))
        return read_error{fmt::format("There is no revision {}. {}", from, text)};
    std::vector<std::string> changes = template_changes(
        history->at(from).pod_template, latest->second.pod_template, max_changes_listed);
    if (changes.empty())
        changes.emplace_back("None.");
    return text + fmt::format("Changes from {} to {}:\n{}\n", from, latest->first,
                              fmt::join(changes, "\n"));
}

} // namespace belay::kubernetes
