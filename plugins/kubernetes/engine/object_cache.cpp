#include "engine/object_cache.hpp"

#include "cluster/selector.hpp"

namespace belay::kubernetes {
namespace {

constexpr std::size_t max_annotation_bytes = 256;

/// No rule reads them.
void drop_bulky_fields(json::value& object) {
    for (const auto& [parent, key] : {std::pair("metadata", "managedFields"), {"status", "images"}})
        if (value_at(object, parent).is_object())
            object.at(parent).get_object().erase(key);
    if (value_at(object, "metadata.annotations").is_object())
        for (json::key_value_pair& note : object.at("metadata").at("annotations").get_object())
            if (note.value().is_string() && note.value().get_string().size() > max_annotation_bytes)
                note.value() = nullptr;
}

std::string label_key(const json::key_value_pair& label) {
    return std::string(label.key()) + '=' + plain_text(label.value());
}

bool selects_pods(std::string_view kind) {
    return is_one_of(kind, {"Service", "NetworkPolicy"});
}

/// The labels that a Service or a NetworkPolicy requires of its pods.
const json::object& required_labels(const json::value& object) {
    return map_at(object,
                  kind_of(object) == "Service" ? "spec.selector" : "spec.podSelector.matchLabels");
}

const json::value& pod_template(const json::value& object) {
    const std::string_view kind = kind_of(object);
    const std::string_view path =
        kind == "CronJob" ? "spec.jobTemplate.spec.template" : "spec.template";
    return kind == "Pod" ? object : value_at(object, path);
}

} // namespace

bool was_refused_or_failed(const read_error& error) {
    return error.denied || error.reason == read_error::why::failed;
}

object_cache::bucket& object_cache::bucket_of(std::string_view kind, std::string_view ns) {
    return buckets_[std::string(kind).append("/").append(ns)];
}

const json::value& object_cache::keep(const json::value& object) {
    // Operators reuse each other's kinds, and built-in ones such as Service.
    const std::string_view version = text_at(object, "apiVersion");
    std::string kind(kind_of(object));
    if (is_custom_group(version.substr(0, version.find('/'))))
        kind += version;
    const json::value*& kept =
        bucket_of(kind, namespace_of(object)).by_name[std::string(name_of(object))];
    if (!kept) {
        drop_bulky_fields(objects_.emplace_back(object));
        kept = &objects_.back();
    }
    return *kept;
}

const object_list& object_cache::list(std::string_view kind, std::string_view ns) {
    std::optional<object_list>& listed = bucket_of(kind, ns).listed;
    if (listed)
        return *listed;
    objects items;
    const list_query query{.type = built_in(kind), .ns = std::string(ns), .limit = page_items};
    const auto read =
        for_each(source_, query, [&](const json::value& item) { items.push_back(&keep(item)); });
    if (!read) {
        if (was_refused_or_failed(read.error()))
            unread_.emplace(kind);
        return listed.emplace(object_list{.error = read.error()});
    }
    // If some namespaces are incomplete, each must be asked to tell which.
    if (ns.empty() && query.type.namespaced && !*read) {
        std::map<std::string_view, objects> by_namespace;
        for (const json::value* item : items)
            by_namespace[namespace_of(*item)].push_back(item);
        for (auto& [own_ns, own_items] : by_namespace)
            if (auto& own = bucket_of(kind, own_ns).listed; !own)
                own = {.items = std::move(own_items)};
    }
    return listed.emplace(object_list{.items = std::move(items), .partial = *read});
}

const json::value* object_cache::find(std::string_view kind, std::string_view ns,
                                      std::string_view name) {
    bucket& known = bucket_of(kind, ns);
    const std::string key(name);
    if (!known.by_name.contains(key) &&
        known.by_name.size() + known.failed_gets.size() >= single_requests)
        list(kind, ns);
    if (const auto found = known.by_name.find(key); found != known.by_name.end())
        return found->second;
    // A role may allow `get` but not `list`, so try `get`. Stop after repeated failures.
    if ((known.listed && !known.listed->error) || known.failed_gets.contains(name) ||
        known.failed_gets.size() > single_requests)
        return nullptr;
    const auto object = source_.get(built_in(kind), ns, name);
    if (object)
        return &keep(*object);
    if (was_refused_or_failed(object.error()))
        unread_.emplace(kind);
    known.failed_gets.emplace(name, object.error());
    return nullptr;
}

bool object_cache::is_absent(std::string_view kind, std::string_view ns, std::string_view name) {
    if (find(kind, ns, name))
        return false;
    const auto& failed = bucket_of(kind, ns).failed_gets;
    if (const auto get = failed.find(name);
        get != failed.end() && get->second.reason == read_error::why::absent)
        return true;
    return list(kind, ns).is_complete() && !find(kind, ns, name);
}

std::optional<observation> object_cache::gap_in(std::string_view kind, std::string_view ns) {
    const object_list& listed = list(kind, ns);
    if (listed.partial || (listed.error && was_refused_or_failed(*listed.error)))
        return observation(std::string(kind), "list",
                           listed.error ? listed.error->message : "Only some were read.");
    if (listed.error)
        not_held_.insert(built_in(kind).plural);
    return std::nullopt;
}

bool object_cache::may_have_custom(std::string_view kind_suffix, std::string_view ns) {
    return memoize(fmt::format("custom {} {}", kind_suffix, ns), [&] {
        const auto types = source_.custom_types();
        if (!types)
            return was_refused_or_failed(types.error());
        return std::ranges::any_of(*types, [&](const resource_type& type) {
            if (!type.kind.ends_with(kind_suffix))
                return false;
            const auto listed = source_.list(
                {.type = type, .ns = std::string(type.namespaced ? ns : ""), .limit = 1});
            return !listed || listed->partial || !listed->items.empty();
        });
    });
}

const json::value* object_cache::owner_of(const json::value& object) {
    const json::value& reference = controller_of(object);
    const std::string_view kind = text_at(reference, "kind");
    const std::string_view name = text_at(reference, "name");
    // Only these owner kinds are followed, so a chain of owners cannot loop.
    const bool possible = kind_of(object) == "Pod"
                              ? is_one_of(kind, {"ReplicaSet", "StatefulSet", "DaemonSet", "Job"})
                              : is_one_of(std::pair(kind_of(object), kind),
                                          {{"ReplicaSet", "Deployment"}, {"Job", "CronJob"}});
    if (!possible)
        return nullptr;
    if (const json::value* owner = find(kind, namespace_of(object), name))
        return refers_to(reference, *owner) ? owner : nullptr;
    if (kind != "ReplicaSet")
        return nullptr;
    // A Deployment names its ReplicaSets after itself and a hash.
    const json::value* deployment =
        find("Deployment", namespace_of(object), name.substr(0, name.rfind('-')));
    const auto created = [](const json::value& one) {
        return time_at(one, "metadata.creationTimestamp");
    };
    return deployment && created(*deployment) <= created(object) &&
                   selects(value_at(*deployment, "spec.selector"), pod_labels(object))
               ? deployment
               : nullptr;
}

const json::value& object_cache::top_owner(const json::value& object) {
    const json::value* owner = owner_of(object);
    return owner ? top_owner(*owner) : object;
}

const objects& object_cache::owned_by(const json::value& workload, std::string_view kind) {
    auto& index = bucket_of(kind, namespace_of(workload)).by_owner;
    if (!index) {
        index.emplace();
        for (const json::value* item : list(kind, namespace_of(workload)).items)
            for (const json::value* owner = owner_of(*item); owner; owner = owner_of(*owner))
                (*index)[owner].push_back(item);
    }
    return (*index)[&workload];
}

const object_cache::label_index& object_cache::labels_of(std::string_view kind,
                                                         std::string_view ns) {
    std::optional<label_index>& index = bucket_of(kind, ns).by_label;
    if (index)
        return *index;
    index.emplace();
    for (const json::value* item : list(kind, ns).items) {
        if (!selects_pods(kind)) {
            for (const json::key_value_pair& label : pod_labels(*item))
                (*index)[label_key(label)].push_back(item);
            continue;
        }
        // Index a selector under just one of its labels. The rarest keeps look-ups short.
        objects* rarest = nullptr;
        for (const json::key_value_pair& label : required_labels(*item))
            if (objects& same = (*index)[label_key(label)]; !rarest || same.size() < rarest->size())
                rarest = &same;
        // With no labels, a policy selects every pod and a Service selects none.
        if (rarest)
            rarest->push_back(item);
        else if (kind != "Service")
            (*index)[""].push_back(item);
    }
    return *index;
}

objects object_cache::with_labels(std::string_view kind, std::string_view ns,
                                  const json::object& labels) {
    const label_index& index = labels_of(kind, ns);
    const objects* fewest = &list(kind, ns).items;
    for (const json::key_value_pair& label : labels) {
        const auto found = index.find(label_key(label));
        if (found == index.end())
            return {};
        if (found->second.size() < fewest->size())
            fewest = &found->second;
    }
    objects matching;
    std::ranges::copy_if(*fewest, std::back_inserter(matching), [&](const json::value* item) {
        return has_labels(pod_labels(*item), labels);
    });
    return matching;
}

objects object_cache::selecting(std::string_view kind, std::string_view ns,
                                const json::object& labels) {
    const label_index& index = labels_of(kind, ns);
    objects matching;
    const auto add_those_under = [&](const std::string& key) {
        if (const auto found = index.find(key); found != index.end())
            for (const json::value* item : found->second)
                if (has_labels(labels, required_labels(*item)))
                    matching.push_back(item);
    };
    add_those_under("");
    for (const json::key_value_pair& label : labels)
        add_those_under(label_key(label));
    return matching;
}

const json::object& pod_labels(const json::value& object) {
    return map_at(pod_template(object), "metadata.labels");
}

const json::value& pod_spec(const json::value& object) {
    return value_at(pod_template(object), "spec");
}

} // namespace belay::kubernetes
