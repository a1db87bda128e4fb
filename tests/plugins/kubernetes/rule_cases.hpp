// The small clusters of cases/, whose form cases/defaults.yaml explains, and a view of a cluster in
// which reads fail.
#pragma once

#include "kubernetes/cluster/documents.hpp"
#include "kubernetes/cluster/snapshot.hpp"
#include "kubernetes/cluster/target.hpp"
#include "support/json/json_text.hpp"
#include "tests/support/files.hpp"

#include <fmt/format.h>

namespace belay::kubernetes {

/// Passes reads on, except those of the kinds in `failures` and the objects in `dropped`.
class faulty_cluster : public cluster {
public:
    explicit faulty_cluster(cluster& inner) : inner_(inner) {}

    std::string default_namespace() const override { return inner_.default_namespace(); }
    instant now() const override { return inner_.now(); }
    reading<std::vector<resource_type>> custom_types() override { return inner_.custom_types(); }
    bool cancelled() const override { return reads >= cancel_after; }

    reading<resource_type> find_type(std::string_view word) override {
        return inner_.find_type(word);
    }

    reading<json::value> get(const resource_type& type, std::string_view ns,
                             std::string_view name) override {
        if (const auto failure = begin_read(type.kind))
            return *failure;
        if (dropped(type.kind, name))
            return read_error{"not held", read_error::why::withheld};
        return inner_.get(type, ns, name);
    }

    reading<page> list(const list_query& query) override {
        if (const auto failure = begin_read(query.type.kind))
            return *failure;
        auto found = inner_.list(query);
        if (!found)
            return found;
        json::array& items = found->items;
        const auto end = std::remove_if(items.begin(), items.end(), [&](const json::value& item) {
            return dropped(query.type.kind, name_of(item));
        });
        found->partial |= end != items.end() ||
                          (lacks_other_namespaces && query.type.namespaced && query.ns.empty());
        items.erase(end, items.end());
        return found;
    }

    reading<std::string> log(const log_query& query) override {
        if (const auto failure = begin_read("log"))
            return *failure;
        if (query.previous && fails_previous_logs)
            return read_error{"500"};
        return inner_.log(query);
    }

    std::map<std::string, read_error> failures; ///< By kind, or "log".
    std::function<bool(std::string_view kind, std::string_view name)> dropped =
        [](std::string_view, std::string_view) { return false; };
    bool fails_previous_logs = false;
    bool lacks_other_namespaces = false;
    std::size_t cancel_after = SIZE_MAX; ///< Reads.
    std::size_t reads = 0;
    std::set<std::string> kinds_read;

private:
    std::optional<read_error> begin_read(const std::string& kind) {
        const bool was_cancelled = cancelled();
        ++reads;
        kinds_read.insert(kind);
        if (was_cancelled)
            return read_error{"cancelled"};
        const auto failure = failures.find(kind);
        return failure == failures.end() ? std::nullopt : std::optional(failure->second);
    }

    cluster& inner_;
};

class rule_case : public snapshot {
public:
    rule_case(std::string name, json::value spec, const json::value& defaults)
        : name(std::move(name)), spec(std::move(spec)) {
        bool has_node = false;
        for (const json::value& item : list_at(this->spec, "objects")) {
            const json::key_value_pair& entry = *item.as_object().begin();
            has_node |= entry.key() == "Node";
            add_listed(patched(defaults.at(entry.key()), entry.value().as_object()));
        }
        if (!has_node)
            add_listed(defaults.at("Node"));
        for (const resource_type& type : built_in_types())
            if (!is_unread(type.kind))
                add(json::object{{"kind", type.kind + "List"}}, "shop");
    }

    reading<std::string> log(const log_query& query) override {
        const json::value* given =
            map_at(spec, "logs")
                .if_contains(fmt::format("{}/{}{}", query.pod, query.container,
                                         query.previous ? "/previous" : ""));
        if (!given)
            return read_error{"not held", read_error::why::withheld};
        std::string text = given->is_string() ? plain_text(*given) + '\n' : "";
        for (const json::key_value_pair& line :
             given->is_object() ? given->get_object() : json::object())
            for (int count = std::stoi(line.key()); count > 0; --count)
                text += plain_text(line.value()) + '\n';
        return saved_log::from_text(text).read(query, true, now());
    }

    const std::string name;
    const json::value spec;
    target subject{};

private:
    static json::value patched(const json::value& base, json::object patch) {
        const json::value container = std::exchange(patch["container"], nullptr);
        const json::value status = std::exchange(patch["containerStatus"], nullptr);
        json::value object = base;
        support::merge_patch(object.as_object(), patch);
        const auto patch_at = [&](std::string_view pointer, const json::value& part) {
            if (part.is_object())
                support::merge_patch(object.at_pointer(pointer).as_object(), part.get_object());
        };
        patch_at(text_at(object, "kind") == "Pod" ? "/spec/containers/0"
                                                  : "/spec/template/spec/containers/0",
                 container);
        patch_at("/status/containerStatuses/0", status);
        return object;
    }

    bool is_unread(std::string_view kind) const {
        return std::ranges::count(list_at(spec, "unread"), json::value(kind)) > 0;
    }

    void add_listed(json::value object) {
        const std::string kind(text_at(object, "kind"));
        if (kind == "Event")
            object.at("metadata").as_object()["name"] = std::to_string(++events_);
        if (subject.name.empty())
            subject = {kind, std::string(text_at(object, "metadata.namespace")),
                       std::string(name_of(object))};
        json::object list{{"kind", "List"}};
        list["items"].emplace_array().push_back(std::move(object));
        if (!is_unread(kind))
            add(std::move(list));
    }

    int events_ = 0;
};

inline std::vector<std::unique_ptr<rule_case>> read_rule_cases() {
    const std::filesystem::path folder = test::source_path("tests/plugins/kubernetes/cases");
    const std::string defaults = test::read_text(folder / "defaults.yaml");
    std::set<std::filesystem::path> files(std::filesystem::directory_iterator(folder), {});
    files.erase(folder / "defaults.yaml");
    std::vector<std::unique_ptr<rule_case>> cases;
    for (const std::filesystem::path& file : files) {
        const auto parsed = parse_yaml(defaults + test::read_text(file));
        if (!parsed)
            throw std::runtime_error(file.string() + ": " + parsed.error().message);
        for (const json::key_value_pair& entry : map_at(parsed->at(0), "cases"))
            cases.push_back(std::make_unique<rule_case>(
                fmt::format("{}: {}", file.filename().string(), std::string_view(entry.key())),
                entry.value(), parsed->at(0).at("defaults")));
    }
    return cases;
}

inline const std::vector<std::unique_ptr<rule_case>>& all_cases() {
    static const auto cases = read_rule_cases();
    return cases;
}

inline std::shared_ptr<snapshot> stored_workloads() {
    return *snapshot::load(test::source_path("tests/plugins/kubernetes/workloads/snapshot"));
}

inline json::value truths() {
    return json::parse(
        test::read_text(test::source_path("tests/plugins/kubernetes/workloads/truth.json")));
}

} // namespace belay::kubernetes
