#include "engine/facts.hpp"

#include "support/text/text.hpp"

namespace belay::kubernetes {
namespace {

/// After this many requests for single things of a kind, one list of them all is cheaper.
constexpr std::size_t single_requests = 8;

constexpr std::size_t max_message_bytes = 4000;
constexpr std::size_t log_lines = 15;
constexpr std::size_t max_log_requests = 100;
constexpr std::chrono::seconds max_log_time(20);

/// Drops the bulky parts that no rule reads, before an object is kept.
json::value slim(json::value object) {
    for (const auto& [parent, key] : {std::pair("metadata", "managedFields"), {"status", "images"}})
        if (value_at(object, parent).is_object())
            object.at(parent).get_object().erase(key);
    if (value_at(object, "spec.template").is_object())
        object.at("spec").at("template").get_object().erase("spec");
    return object;
}

} // namespace

const reading<json::value>& facts::get(std::string_view kind, std::string_view name) {
    auto& known = objects_[std::string(kind)];
    // If the list is denied, single requests go on.
    if (known.size() == single_requests && !known.contains(name))
        std::ignore = each(
            kind, [&](const json::value& object) { known.emplace(name_of(object), slim(object)); });
    auto found = known.find(name);
    if (found == known.end())
        found = known.emplace(name, source_.get(built_in(kind), ns_, name)).first;
    return found->second;
}

reading<bool> facts::each(std::string_view kind, const visitor& visit) {
    return for_each(source_, {.type = built_in(kind), .ns = ns_}, visit);
}

const reading<json::array>& facts::all(std::string_view kind) {
    if (const auto found = lists_.find(kind); found != lists_.end())
        return found->second;
    json::array items;
    const auto read = each(kind, [&](const json::value& object) { items.push_back(slim(object)); });
    return lists_.emplace(kind, read ? reading<json::array>(std::move(items)) : read.error())
        .first->second;
}

reading<bool> facts::load_events(const std::string& about) {
    events_.clear();
    const list_query query{
        .type = built_in("Event"), .ns = ns_, .involved_name = about, .limit = 500};
    return for_each(source_, query, [&](const json::value& object) {
        event happened = parse_event(object);
        happened.message = support::shorten(happened.message, max_message_bytes);
        events_[happened.name].push_back(std::move(happened));
    });
}

reading<std::vector<event>> facts::events_of(const json::value& object) {
    const std::string name(name_of(object));
    if (!all_events_ && ++event_requests_ > single_requests)
        all_events_ = load_events("");
    if (const auto read = all_events_ ? *all_events_ : load_events(name); !read)
        return read.error();
    std::vector<event> own;
    std::ranges::copy_if(events_[name], std::back_inserter(own),
                         [&](const event& happened) { return is_about(happened, object); });
    std::ranges::sort(own, {}, &event::time);
    return own;
}

reading<std::string> facts::log(const json::value& pod, std::string_view container, bool previous) {
    if (++log_requests_ > max_log_requests || log_time_ > max_log_time)
        return read_error{"Enough logs were read for one call. Ask about this pod alone."};
    const auto start = std::chrono::steady_clock::now();
    auto lines =
        source_.log({ns_, std::string(name_of(pod)), std::string(container), previous, log_lines});
    log_time_ += std::chrono::steady_clock::now() - start;
    return lines;
}

const event* last_event(const reading<std::vector<event>>& events,
                        const std::function<bool(const event&)>& accept) {
    if (!events)
        return nullptr;
    const auto found = std::find_if(events->rbegin(), events->rend(), accept);
    return found == events->rend() ? nullptr : &*found;
}

} // namespace belay::kubernetes
