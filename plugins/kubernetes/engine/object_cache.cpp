#include "engine/object_cache.hpp"

#include "cluster/selector.hpp"

namespace belay::kubernetes {
namespace {

/// After this many requests for single things of a kind, one list of them all is cheaper.
constexpr std::size_t single_requests = 8;
constexpr std::size_t page_items = 500;
constexpr std::size_t max_annotation_bytes = 256;

constexpr std::size_t log_lines = 1000;
constexpr std::size_t log_bytes = std::size_t{256} << 10;
constexpr std::size_t logs_per_workload = 6;
constexpr std::size_t max_routine_log_requests = 150;
constexpr std::size_t max_log_requests = 300;
constexpr std::chrono::seconds max_log_time(20);

constexpr std::string_view rule_kinds[]{"ConfigMap",
                                        "CronJob",
                                        "DaemonSet",
                                        "Deployment",
                                        "EndpointSlice",
                                        "Endpoints",
                                        "Event",
                                        "HorizontalPodAutoscaler",
                                        "Ingress",
                                        "Job",
                                        "Namespace",
                                        "NetworkPolicy",
                                        "Node",
                                        "PersistentVolume",
                                        "PersistentVolumeClaim",
                                        "Pod",
                                        "PodDisruptionBudget",
                                        "ReplicaSet",
                                        "ResourceQuota",
                                        "Service",
                                        "ServiceAccount",
                                        "StatefulSet",
                                        "StorageClass"};

/// Drops the bulky parts that no rule reads.
void slim(json::value& object) {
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

const json::value& pod_template(const json::value& object) {
    if (kind_of(object) == "Pod")
        return object;
    return value_at(object, kind_of(object) == "CronJob" ? "spec.jobTemplate.spec.template"
                                                         : "spec.template");
}

} // namespace

bool was_refused_or_failed(const read_error& error) {
    return error.denied || error.reason == read_error::why::failed;
}

std::span<const std::string_view> kinds_read_by_rules() {
    return rule_kinds;
}

object_cache::bucket& object_cache::bucket_of(std::string_view kind, std::string_view ns) {
    return buckets_[std::string(kind).append("/").append(ns)];
}

const json::value& object_cache::keep(const json::value& object) {
    const json::value*& kept =
        bucket_of(kind_of(object), namespace_of(object)).by_name[std::string(name_of(object))];
    if (!kept) {
        slim(objects_.emplace_back(object));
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
    if (ns.empty() && query.type.namespaced) {
        std::map<std::string_view, objects> by_namespace;
        for (const json::value* item : items)
            by_namespace[namespace_of(*item)].push_back(item);
        for (auto& [own_ns, own_items] : by_namespace)
            if (auto& own = bucket_of(kind, own_ns).listed; !own)
                own = {.items = std::move(own_items), .partial = *read};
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
    // A role may allow `get` and not `list`, but a failing server is not asked without end.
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

const json::value* object_cache::owner_of(const json::value& object) {
    const json::value& reference = controller_of(object);
    const std::string_view kind = text_at(reference, "kind");
    const std::string_view name = text_at(reference, "name");
    // Each kind may only be owned by a later one, so a chain of owners ends.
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
    return deployment && selects(value_at(*deployment, "spec.selector"), pod_labels(object))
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
        if (kind != "Service") {
            for (const json::key_value_pair& label : pod_labels(*item))
                (*index)[label_key(label)].push_back(item);
            continue;
        }
        // Any one pair of a selector finds its Service. The rarest keeps look-ups short.
        objects* rarest = nullptr;
        for (const json::key_value_pair& label : map_at(*item, "spec.selector"))
            if (objects& same = (*index)[label_key(label)]; !rarest || same.size() < rarest->size())
                rarest = &same;
        if (rarest)
            rarest->push_back(item);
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

objects object_cache::services_selecting(std::string_view ns, const json::object& labels) {
    const label_index& index = labels_of("Service", ns);
    objects services;
    for (const json::key_value_pair& label : labels)
        if (const auto found = index.find(label_key(label)); found != index.end())
            for (const json::value* service : found->second)
                if (has_labels(labels, map_at(*service, "spec.selector")))
                    services.push_back(service);
    return services;
}

reading<bool> object_cache::read_events(const std::string& ns, const std::string& name) {
    const list_query query{
        .type = built_in("Event"), .ns = ns, .involved_name = name, .limit = page_items};
    if (name.empty())
        events_[ns].by_name.clear();
    auto read = for_each(source_, query, [&](const json::value& object) {
        event happened = parse_event(object);
        const std::string own_ns(ns.empty() ? namespace_of(object) : ns);
        events_[own_ns].by_name[happened.name].push_back(std::move(happened));
    });
    if (!read && was_refused_or_failed(read.error()))
        unread_.emplace("Event");
    return read;
}

reading<bool> object_cache::load_events(const std::string& ns) {
    if (!events_[ns].listed)
        events_[ns].listed = read_events(ns, "");
    return *events_[ns].listed;
}

reading<std::vector<event>> object_cache::events_of(const json::value& object) {
    // The events of an object that has no namespace are in `default`.
    const std::string ns(namespace_of(object).empty() ? "default" : namespace_of(object));
    const std::string name(name_of(object));
    event_bucket& known = events_[ns];
    if (!known.listed)
        known.listed = events_[""].listed;
    if (!known.listed && !known.single_reads.contains(name)) {
        if (known.single_reads.size() < single_requests)
            known.single_reads.emplace(name, read_events(ns, name));
        else
            std::ignore = load_events(ns);
    }
    if (const auto& read = known.listed ? *known.listed : known.single_reads.at(name); !read)
        return read.error();
    std::vector<event> own;
    if (const auto named = known.by_name.find(name); named != known.by_name.end())
        std::ranges::copy_if(named->second, std::back_inserter(own),
                             [&](const event& happened) { return is_about(happened, object); });
    std::ranges::sort(own, {}, [](const event& one) {
        return std::tie(one.time, one.count, one.reason, one.message);
    });
    return own;
}

reading<log_digest> object_cache::read_log(const json::value& pod, std::string_view container,
                                           log_use use) {
    const bool routine = use == log_use::routine;
    std::size_t& of_workload = logs_read_[&top_owner(pod)];
    if (of_workload >= logs_per_workload)
        return read_error{"Enough logs of this workload were read. Ask about this pod alone."};
    if (log_requests_ >= (routine ? max_routine_log_requests : max_log_requests) ||
        log_time_ > max_log_time) {
        unread_.emplace("some logs");
        return read_error{"Enough logs were read for one call. Ask about this pod alone."};
    }
    ++log_requests_;
    const auto start = std::chrono::steady_clock::now();
    // Only single lines of a routine log are quoted, and `observation` scrubs those.
    const auto text = source_.log({.ns = std::string(namespace_of(pod)),
                                   .pod = std::string(name_of(pod)),
                                   .container = std::string(container),
                                   .previous = use == log_use::previous,
                                   .lines = log_lines,
                                   .max_bytes = log_bytes,
                                   .scrub = !routine});
    log_time_ += std::chrono::steady_clock::now() - start;
    if (!text) {
        if (text.error().denied)
            unread_.emplace("some logs");
        return text.error();
    }
    ++of_workload;
    return options_.signatures().digest(*text);
}

const reading<log_digest>& object_cache::log(const json::value& pod, std::string_view container,
                                             log_use use) {
    const std::string key = fmt::format("{}/{}/{}/{}", namespace_of(pod), name_of(pod), container,
                                        static_cast<int>(use));
    auto found = logs_.find(key);
    if (found == logs_.end())
        found = logs_.emplace(key, read_log(pod, container, use)).first;
    return found->second;
}

const json::object& pod_labels(const json::value& object) {
    return map_at(pod_template(object), "metadata.labels");
}

const json::value& pod_spec(const json::value& object) {
    return value_at(pod_template(object), "spec");
}

const event* last_event(const reading<std::vector<event>>& events,
                        const std::function<bool(const event&)>& accept) {
    if (!events)
        return nullptr;
    const auto found = std::find_if(events->rbegin(), events->rend(), accept);
    return found == events->rend() ? nullptr : &*found;
}

const event* last_event(const reading<std::vector<event>>& events, std::string_view reason) {
    return last_event(events, [&](const event& happened) { return happened.reason == reason; });
}

} // namespace belay::kubernetes
