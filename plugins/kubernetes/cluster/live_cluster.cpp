#include "cluster/live_cluster.hpp"

#include "cluster/log_tail.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

namespace belay::kubernetes {
namespace {

constexpr std::size_t max_reply_bytes = std::size_t{64} << 20;

/// Enough to fill the bytes that a search looks at, unless the lines are very short.
constexpr std::size_t max_searched_lines = 500'000;

constexpr std::chrono::minutes custom_types_lifetime(5);

/// Adds the parameter unless its value is empty.
void add_parameter(std::string& query, std::string_view key, std::string_view value) {
    if (value.empty())
        return;
    query += fmt::format("{}{}={}", query.empty() ? '?' : '&', key,
                         boost::urls::encode(value, boost::urls::unreserved_chars));
}

/// Every group's versions, with its preferred one first.
std::vector<std::string> api_versions(const json::value& group_list) {
    std::vector<std::string> versions{"v1"};
    for (const json::value& group : list_at(group_list, "groups")) {
        const std::string_view preferred = text_at(group, "preferredVersion.groupVersion");
        versions.emplace_back(preferred);
        for (const json::value& version : list_at(group, "versions"))
            if (text_at(version, "groupVersion") != preferred)
                versions.emplace_back(text_at(version, "groupVersion"));
    }
    return versions;
}

/// The items of a list come without their kind, which scrubbing needs.
void set_kind(json::value& object, const resource_type& type) {
    if (json::object* fields = object.if_object()) {
        (*fields)["kind"] = type.kind;
        (*fields)["apiVersion"] = type.api_version;
    }
}

} // namespace

reading<json::value> live_cluster::get_json(const result<std::string>& path,
                                            const std::string& query) {
    if (!path)
        return read_error{path.error().message};
    std::string body;
    const auto read = server_.get(call_, *path + query, [&](std::string_view bytes) {
        return body.append(bytes).size() <= max_reply_bytes;
    });
    if (!read)
        return read.error();
    auto value = support::parse_json_object(server_.without_token(std::move(body)));
    if (!value)
        return read_error{"The API server's reply is " + value.error().message};
    return json::value(std::move(*value));
}

reading<std::vector<resource_type>> live_cluster::discover() {
    const auto groups = get_json(std::string("/apis"));
    if (!groups)
        return groups.error();
    std::vector<resource_type> types;
    // A group whose own server is down must not hide the others.
    for (const std::string& version : api_versions(*groups))
        if (const auto resources = get_json(version_path(version)))
            std::ranges::move(discovered_types(*resources, version), std::back_inserter(types));
    return types;
}

reading<std::vector<resource_type>> live_cluster::custom_types() {
    const auto start = std::chrono::steady_clock::now();
    if (const std::lock_guard lock(known_.mutex); known_.custom_expiry > start)
        return known_.custom;
    const auto groups = get_json(std::string("/apis"));
    if (!groups)
        return groups.error();
    std::vector<resource_type> types;
    bool all_read = true;
    for (const json::value& group : list_at(*groups, "groups")) {
        if (!is_custom_group(text_at(group, "name")))
            continue;
        const std::string_view version = text_at(group, "preferredVersion.groupVersion");
        const auto served = get_json(version_path(version));
        all_read &= served.has_value();
        if (!served)
            continue;
        for (resource_type& type : discovered_types(*served, version))
            if (item_with(list_at(*served, "resources"), "name", type.plural + "/status")
                    .is_object())
                types.push_back(std::move(type));
    }
    if (all_read) {
        const std::lock_guard lock(known_.mutex);
        known_.custom = types;
        known_.custom_expiry = start + custom_types_lifetime;
    }
    return types;
}

reading<resource_type> live_cluster::find_type(std::string_view word) {
    if (const resource_type* type = type_named(built_in_types(), word))
        return *type;
    if (const auto valid = check_name("kind", word); !valid)
        return read_error{valid.error().message};

    const std::lock_guard lock(known_.mutex);
    if (!type_named(known_.types, word)) {
        auto types = discover();
        if (!types)
            return types.error();
        known_.types = std::move(*types);
    }
    if (const resource_type* type = type_named(known_.types, word))
        return *type;
    std::vector<std::string> kinds;
    kinds.reserve(known_.types.size());
    for (const resource_type& type : known_.types)
        kinds.push_back(type.kind);
    return read_error{fmt::format("The cluster serves no kind \"{}\". The nearest is {}.", word,
                                  support::nearest_word(word, kinds))};
}

reading<json::value> live_cluster::get(const resource_type& type, std::string_view ns,
                                       std::string_view name) {
    auto object = get_json(object_path(type, ns, name));
    if (object)
        set_kind(*object, type);
    return object;
}

reading<page> live_cluster::list(const list_query& query) {
    std::string parameters;
    add_parameter(parameters, "limit", std::to_string(query.limit));
    add_parameter(parameters, "labelSelector", query.labels);
    add_parameter(parameters, "continue", query.continue_token);
    if (!query.involved_name.empty())
        add_parameter(parameters, "fieldSelector", "involvedObject.name=" + query.involved_name);
    auto list = get_json(collection_path(query.type, query.ns), parameters);
    if (!list)
        return list.error();
    json::value* items = list->get_object().if_contains("items");
    if (!items)
        return read_error{"The API server's reply is not a list."};

    page found{.next = std::string(text_at(*list, "metadata.continue")),
               .remaining = number_at(*list, "metadata.remainingItemCount")};
    if (items->is_array())
        found.items = std::move(items->get_array());
    for (json::value& item : found.items)
        set_kind(item, query.type);
    return found;
}

reading<std::string> live_cluster::log(const log_query& query) {
    const auto path = object_path(built_in("Pod"), query.ns, query.pod);
    if (!path)
        return read_error{path.error().message};
    // No limitBytes: it would keep the start of the tail, and a crash is at its end.
    std::string parameters;
    add_parameter(parameters, "container", query.container);
    add_parameter(parameters, "previous", query.previous ? "true" : "");
    add_parameter(parameters, "tailLines",
                  std::to_string(query.pattern.empty() ? query.lines : max_searched_lines));
    if (query.since.count() > 0)
        add_parameter(parameters, "sinceSeconds", std::to_string(query.since.count()));

    log_tail tail(query);
    const auto read = server_.get(call_, *path + "/log" + parameters, [&](std::string_view bytes) {
        tail.append(bytes);
        return true;
    });
    // The pod was there a moment ago, and only an earlier run's log is expected to be gone.
    if (!read && read.error().reason == read_error::why::absent)
        return read_error{read.error().message};
    if (!read)
        return read.error();
    if (tail.is_error())
        return read_error{"The node no longer has that log.",
                          query.previous ? read_error::why::withheld : read_error::why::failed};
    auto lines = tail.lines();
    if (lines)
        *lines = server_.without_token(std::move(*lines));
    return lines;
}

} // namespace belay::kubernetes
