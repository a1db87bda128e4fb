// The events that the cache reads, by object.
#include "engine/object_cache.hpp"

namespace belay::kubernetes {
namespace {

/// The events of an object that has no namespace are in `default`.
std::string event_namespace(const json::value& object) {
    return std::string(namespace_of(object).empty() ? "default" : namespace_of(object));
}

bool is_partial(const reading<bool>& list) {
    return list && *list;
}

} // namespace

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

const reading<bool>& object_cache::load_events_of(const json::value& object) {
    const std::string ns = event_namespace(object);
    const std::string name(name_of(object));
    event_bucket& known = events_[ns];
    // If some namespaces are incomplete, each must be asked to tell which.
    if (const auto& all = events_[""].listed; all && !known.listed)
        known.listed = is_partial(*all) ? read_events(ns, "") : *all;
    if (!known.listed && !known.single_reads.contains(name)) {
        if (known.single_reads.size() < single_requests)
            known.single_reads.emplace(name, read_events(ns, name));
        else
            std::ignore = load_events(ns);
    }
    return known.listed ? *known.listed : known.single_reads.at(name);
}

std::optional<observation> object_cache::missing_events(const json::value& object) {
    const reading<bool>& read = load_events_of(object);
    if (read && !is_partial(read))
        return std::nullopt;
    return observation(title_of(object), "events",
                       read ? "Only some were read." : read.error().message);
}

reading<std::vector<event>> object_cache::events_of(const json::value& object) {
    if (const reading<bool>& read = load_events_of(object); !read)
        return read.error();
    const event_bucket& known = events_[event_namespace(object)];
    const std::string name(name_of(object));
    std::vector<event> own;
    if (const auto named = known.by_name.find(name); named != known.by_name.end())
        std::ranges::copy_if(named->second, std::back_inserter(own),
                             [&](const event& happened) { return is_about(happened, object); });
    std::ranges::sort(own, {}, [](const event& one) {
        return std::tie(one.time, one.count, one.reason, one.message);
    });
    return own;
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
