#include "cluster/snapshot.hpp"

#include "cluster/events.hpp"
#include "cluster/selector.hpp"
#include "support/text/ascii.hpp"
#include "support/text/text.hpp"

namespace belay::kubernetes {
namespace {

constexpr std::size_t max_skipped_files_named = 10;
constexpr std::size_t max_typos = 2;

std::string store_key(const resource_type& type) {
    return fmt::format("{}.{}", type.kind, type.group());
}

/// Files do not say what a kind's plural is.
std::string usual_plural(std::string_view kind) {
    std::string word = support::lower_case(kind);
    if (word.ends_with('y') && !word.ends_with("ay") && !word.ends_with("ey"))
        return word.replace(word.size() - 1, 1, "ies");
    return word + (word.ends_with('s') ? "es" : "s");
}

/// The built-in type of this kind, also under a group that once served it.
const resource_type* built_in_type_of(const json::value& object) {
    const resource_type saved{.api_version = std::string(text_at(object, "apiVersion"))};
    const auto type =
        std::ranges::find(built_in_types(), text_at(object, "kind"), &resource_type::kind);
    const bool same = type != built_in_types().end() &&
                      is_one_of(saved.group(), {type->group(), "", "extensions", "events.k8s.io"});
    return same ? &*type : nullptr;
}

resource_type custom_type_of(const json::value& object) {
    const std::string kind(text_at(object, "kind"));
    return {.kind = kind,
            .api_version = std::string(text_at(object, "apiVersion")),
            .plural = usual_plural(kind),
            .namespaced = !text_at(object, "metadata.namespace").empty()};
}

resource_type type_defined_by(const json::value& definition) {
    resource_type type{.kind = std::string(text_at(definition, "spec.names.kind")),
                       .api_version = fmt::format("{}/", text_at(definition, "spec.group")),
                       .plural = std::string(text_at(definition, "spec.names.plural")),
                       .namespaced = text_at(definition, "spec.scope") != "Cluster"};
    for (const json::value& alias : list_at(definition, "spec.names.shortNames"))
        type.aliases.push_back(plain_text(alias));
    return type;
}

long long resource_version_of(const json::value& object) {
    return std::strtoll(plain_text(value_at(object, "metadata.resourceVersion")).c_str(), nullptr,
                        10);
}

bool is_waiting_to_restart(const json::value& pod, std::string_view container) {
    return std::ranges::any_of(
        std::array{"status.initContainerStatuses", "status.containerStatuses"}, [&](auto statuses) {
            return value_at(item_with(list_at(pod, statuses), "name", container), "state.waiting")
                .is_object();
        });
}

/// Fills one page. Its token is "NAMESPACE/NAME" of the next item, so that each page costs only its
/// own items.
class page_builder {
public:
    page_builder(const list_query& query, json::value selector)
        : query_(query), selector_(std::move(selector)) {}

    /// False once the page is full. The first page continues, to count the remaining items.
    bool try_add(std::string_view ns, std::string_view name, const json::value& object) {
        if (!query_.labels.empty() && !selects(selector_, map_at(object, "metadata.labels")))
            return true;
        if (found.items.size() < query_.limit) {
            found.items.push_back(object);
            return true;
        }
        if (found.next.empty())
            found.next = fmt::format("{}/{}", ns, name);
        found.remaining += query_.continue_token.empty() ? 1 : 0;
        return query_.continue_token.empty();
    }

    /// The same for a bucket's objects, from the name `first` on.
    bool try_add_all(std::string_view ns, const auto& bucket, const std::string& first) {
        if (query_.involved_name.empty())
            return std::all_of(
                bucket.objects.lower_bound(first), bucket.objects.end(),
                [&](const auto& held) { return try_add(ns, held.first, held.second); });
        const auto names = bucket.events_by_involved_name.find(query_.involved_name);
        return names == bucket.events_by_involved_name.end() ||
               std::all_of(
                   names->second.lower_bound(first), names->second.end(),
                   [&](const auto& name) { return try_add(ns, name, bucket.objects.at(name)); });
    }

    page found;

private:
    const list_query& query_;
    json::value selector_;
};

} // namespace

json::array take_items(json::value& list) {
    if (list.is_array())
        return std::move(list.get_array());
    if (list_at(list, "items").empty())
        return {};
    json::array items = std::move(list.at("items").get_array());
    const std::string_view kind = text_at(list, "kind");
    if (kind.ends_with("List") && kind != "List")
        for (json::value& item : items)
            if (json::object* fields = item.if_object()) {
                fields->emplace("kind", kind.substr(0, kind.size() - 4));
                fields->emplace("apiVersion", text_at(list, "apiVersion"));
            }
    return items;
}

void snapshot::add(json::value document, const std::string& ns) {
    if (!name_of(document).empty())
        return add_object(std::move(document), coverage::partial);
    json::array items = take_items(document);
    if (items.empty())
        add_empty_list(text_at(document, "kind"), ns);
    for (json::value& item : items)
        add_object(std::move(item), coverage::complete);
}

void snapshot::add_empty_list(std::string_view kind, const std::string& ns) {
    const resource_type* type = kind.ends_with("List")
                                    ? type_named(built_in_types(), kind.substr(0, kind.size() - 4))
                                    : nullptr;
    if (!type || (type->namespaced && ns.empty()))
        return;
    type_store& store = stores_[store_key(*type)];
    store.type = *type;
    store.by_namespace[type->namespaced ? ns : ""].covered = coverage::complete;
}

snapshot::type_store& snapshot::store_for(const json::value& object) {
    const resource_type* known = built_in_type_of(object);
    const resource_type custom = known ? resource_type() : custom_type_of(object);
    const resource_type& type = known ? *known : custom;
    const auto [store, added] = stores_.try_emplace(store_key(type));
    if (added)
        store->second.type = type;
    return store->second;
}

void snapshot::add_object(json::value object, coverage covered) {
    const std::string name(name_of(object));
    if (name.empty() || text_at(object, "kind").empty())
        return;
    object.at("metadata").get_object().erase("managedFields");
    advance_clock(object);

    type_store& store = store_for(object);
    if (store.type.kind == "CustomResourceDefinition")
        defined_types_.push_back(type_defined_by(object));
    // Like kubectl, use "default" for a manifest that names no namespace.
    if (store.type.namespaced && text_at(object, "metadata.namespace").empty())
        object.at("metadata").get_object()["namespace"] = "default";
    const std::string ns(store.type.namespaced ? text_at(object, "metadata.namespace") : "");
    if (!ns.empty() || store.type.kind == "Namespace")
        namespaces_.insert(ns.empty() ? name : ns);

    bucket& place = store.by_namespace[ns];
    place.covered = std::max(place.covered, covered);
    if (store.type.kind == "Event") {
        const event happened = parse_event(object);
        place.events_by_involved_name[happened.name].insert(name);
        latest_ = std::max(latest_, happened.time);
    }
    json::value& held = place.objects[name];
    if (held.is_null() || resource_version_of(object) >= resource_version_of(held))
        held = std::move(object);
}

/// Containers' start times do not move the clock, or the last to start would always look new.
void snapshot::advance_clock(const json::value& object) {
    const auto advance_to = [&](std::optional<instant> time) {
        latest_ = std::max(latest_, time.value_or(instant()));
    };
    advance_to(time_at(object, "metadata.creationTimestamp"));
    advance_to(time_at(object, "spec.renewTime"));
    advance_to(time_at(condition_of(object, "Ready"), "lastHeartbeatTime"));
    if (const auto deadline = time_at(object, "metadata.deletionTimestamp"))
        advance_to(*deadline - std::chrono::seconds(
                                   number_at(object, "metadata.deletionGracePeriodSeconds", 30)));
}

std::string snapshot::default_namespace() const {
    std::vector<std::string> with_pods;
    for (const std::string& ns : namespaces_)
        if (const bucket* pods = find_bucket(built_in("Pod"), ns); pods && !pods->objects.empty())
            with_pods.push_back(ns);
    if (with_pods.size() == 1)
        return with_pods.front();
    return namespaces_.size() == 1 ? *namespaces_.begin() : "default";
}

reading<std::vector<resource_type>> snapshot::custom_types() {
    std::vector<resource_type> types;
    for (const auto& [key, store] : stores_)
        if (!type_named(built_in_types(), key))
            types.push_back(store.type);
    return types;
}

std::vector<std::string> snapshot::skipped_files() const {
    std::vector<std::string> named = skipped_;
    if (named.size() > max_skipped_files_named) {
        named.resize(max_skipped_files_named);
        named.push_back(fmt::format("and {} more", skipped_.size() - named.size()));
    }
    return named;
}

read_error snapshot::not_in_snapshot(std::string_view what, std::string_view ns) const {
    std::string message = fmt::format("The snapshot does not hold {}{}{}.", what,
                                      ns.empty() ? "" : " in namespace ", ns);
    if (!ns.empty() && !namespaces_.contains(ns)) {
        const auto meant = std::ranges::find_if(namespaces_, [&](const std::string& held) {
            return support::edit_distance(ns, held) <= max_typos;
        });
        if (meant != namespaces_.end())
            message += fmt::format(" Did you mean {}?", *meant);
    }
    if (!skipped_.empty())
        message += fmt::format(" {} of it could not be read ({}{}).",
                               support::count_of(skipped_.size(), "file"),
                               skipped_.size() > 1 ? "such as " : "", skipped_.front());
    return {message, read_error::why::withheld};
}

reading<resource_type> snapshot::find_type(std::string_view word) {
    const std::vector<resource_type> held = *custom_types();
    for (const auto types :
         {built_in_types(), std::span(held), std::span(std::as_const(defined_types_))})
        if (const resource_type* type = type_named(types, word))
            return *type;
    return not_in_snapshot(fmt::format("the kind \"{}\"", word), "");
}

const snapshot::bucket* snapshot::find_bucket(const resource_type& type,
                                              std::string_view ns) const {
    const auto store = stores_.find(store_key(type));
    if (store == stores_.end())
        return nullptr;
    const auto place = store->second.by_namespace.find(type.namespaced ? ns : "");
    return place == store->second.by_namespace.end() ? nullptr : &place->second;
}

reading<json::value> snapshot::get(const resource_type& type, std::string_view ns,
                                   std::string_view name) {
    if (const auto valid = check_name("name", name); !valid)
        return read_error{valid.error().message};
    if (const bucket* place = find_bucket(type, ns))
        if (const auto held = place->objects.find(name); held != place->objects.end())
            return held->second;
    return not_in_snapshot(fmt::format("{} \"{}\"", type.kind, name), type.namespaced ? ns : "");
}

reading<page> snapshot::list(const list_query& query) {
    auto selector = parse_selector(query.labels);
    if (!selector)
        return read_error{selector.error().message};
    const std::string ns = query.type.namespaced ? query.ns : "";
    const auto store = stores_.find(store_key(query.type));
    if (store == stores_.end() || !(ns.empty() || find_bucket(query.type, ns) ||
                                    (store->second.all_namespaces && namespaces_.contains(ns))))
        return not_in_snapshot(query.type.plural, ns);

    const std::size_t slash = query.continue_token.find('/');
    if (!query.continue_token.empty() && slash == std::string::npos)
        return read_error{"`continue` must be the value that the page before gave."};
    const std::string first_ns = query.continue_token.substr(0, slash);
    const std::string first_name = query.continue_token.substr(slash + 1);

    page_builder builder(query, std::move(*selector));
    const auto& buckets = store->second.by_namespace;
    for (auto place = buckets.lower_bound(std::max(ns, first_ns));
         place != buckets.end() && (ns.empty() || place->first == ns); ++place)
        if (!builder.try_add_all(place->first, place->second,
                                 place->first == first_ns ? first_name : ""))
            break;
    builder.found.partial = is_partial(store->second, ns);
    return std::move(builder.found);
}

reading<std::string> snapshot::log(const log_query& query) {
    const auto pod = get(built_in("Pod"), query.ns, query.pod);
    if (!pod)
        return pod.error();
    const json::array& containers = list_at(*pod, "spec.containers");
    const bool is_only =
        containers.size() == 1 && text_at(containers[0], "name") == query.container;
    // While a container waits to restart, its current log is that of its previous run.
    const bool either_run = is_waiting_to_restart(*pod, query.container);
    for (const bool previous : {true, false}) {
        for (const std::string& container : {query.container, std::string()}) {
            const auto saved = logs_.find({query.ns, query.pod, container, previous});
            if (saved == logs_.end() || (previous != query.previous && !either_run))
                continue;
            auto lines = saved->second.read(query, is_only || !container.empty(), latest_);
            if (lines || !lines.error().message.empty())
                return lines;
        }
    }
    return not_in_snapshot(fmt::format("the {}log of container \"{}\" of pod \"{}\"",
                                       query.previous ? "previous " : "", query.container,
                                       query.pod),
                           query.ns);
}

} // namespace belay::kubernetes
