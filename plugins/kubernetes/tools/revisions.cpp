#include "tools/revisions.hpp"

#include "cluster/selector.hpp"
#include "cluster/target.hpp"
#include "support/text/text.hpp"
#include "tools/columns.hpp"
#include "tools/scrub.hpp"
#include "tools/tools.hpp"

#include <map>
#include <set>

namespace belay::kubernetes {
namespace {

constexpr std::size_t max_revisions_listed = 10;
constexpr std::size_t max_changes_listed = 40;
constexpr std::size_t max_changed_value_bytes = 300;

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

using flat_fields = std::map<std::string, std::string>;

/// An item of a list goes by its name, so that one insertion is one change.
void flatten_fields(const json::value& value, const std::string& path, flat_fields& into) {
    const json::array* items = value.if_array();
    if (const json::object* fields = value.if_object(); fields && !fields->empty()) {
        for (const json::key_value_pair& field : *fields)
            if (!is_one_of<std::string_view>(field.key(), {"pod-template-hash", "$patch"}) &&
                (field.key() != "name" || !path.ends_with(']') || fields->size() == 1))
                flatten_fields(field.value(),
                               fmt::format("{}{}{}", path, path.empty() ? "" : ".",
                                           std::string_view(field.key())),
                               into);
    } else if (items && !items->empty() && items->front().is_object()) {
        std::set<std::string_view> names;
        for (const json::value& item : *items)
            names.insert(text_at(item, "name"));
        const bool by_name = names.size() == items->size() && !names.contains("");
        for (std::size_t index = 0; index < items->size(); ++index) {
            const json::value& item = (*items)[index];
            const std::string_view name = text_at(item, "name");
            flatten_fields(
                item,
                by_name ? fmt::format("{}[{}]", path, name)
                        : fmt::format("{}[{}{}{}]", path, index, name.empty() ? "" : " ", name),
                into);
        }
    } else if (!value.is_null()) {
        into[path] = plain_text(value);
    }
}

/// Compares the real values, so that a changed password is a change, and shows the scrubbed ones.
class flat_template {
public:
    explicit flat_template(const json::value& pod_template) {
        flatten_fields(pod_template, "", fields);
        flatten_fields(scrubbed(pod_template), "", shown_);
    }

    std::string show(const std::string& path) const {
        if (!fields.contains(path))
            return "(unset)";
        const auto found = shown_.find(path);
        return support::shorten(found == shown_.end() ? mask : found->second,
                                max_changed_value_bytes);
    }

    flat_fields fields;

private:
    flat_fields shown_;
};

std::string template_changes(const flat_template& before, const flat_template& after) {
    std::vector<std::pair<std::string, std::string>> differing;
    std::ranges::set_symmetric_difference(before.fields, after.fields,
                                          std::back_inserter(differing));
    std::set<std::string> paths;
    for (auto& [path, value] : differing)
        paths.insert(std::move(path));

    std::string text = paths.empty() ? "None.\n" : "";
    std::size_t listed = 0;
    for (const std::string& path : paths) {
        if (listed++ == max_changes_listed)
            return text + fmt::format("{} more.\n", paths.size() - max_changes_listed);
        text.append(support::printable_line(
                        fmt::format("{}: {} -> {}", path, before.show(path), after.show(path))))
            .push_back('\n');
    }
    return text;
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
    return text + fmt::format("Changes from {} to {}:\n{}", from, latest->first,
                              template_changes(flat_template(history->at(from).pod_template),
                                               flat_template(latest->second.pod_template)));
}

} // namespace belay::kubernetes
