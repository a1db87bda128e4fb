#include "runbook/citations.hpp"

#include "cluster/events.hpp"
#include "support/text/text.hpp"
#include "tools/scrub.hpp"

#include <fmt/format.h>

namespace belay::kubernetes {
namespace {

constexpr std::size_t max_cited_pods = 10;

/// The path of the first field whose line in YAML, "key: value", holds the quote.
std::string field_with_quote(const json::value& value, const std::string& path,
                             std::string_view quote) {
    std::string found;
    if (const json::object* fields = value.if_object()) {
        for (const auto& [key, member] : *fields)
            if (found.empty())
                found = field_with_quote(
                    member,
                    fmt::format("{}{}{}", path, path.empty() ? "" : ".", std::string_view(key)),
                    quote);
    } else if (const json::array* items = value.if_array()) {
        for (std::size_t index = 0; found.empty() && index < items->size(); ++index)
            found = field_with_quote((*items)[index], fmt::format("{}[{}]", path, index), quote);
    } else if (mentions(fmt::format("{}: {}", path.substr(path.rfind('.') + 1), plain_text(value)),
                        {quote})) {
        found = path;
    }
    return found;
}

std::string event_with_quote(cluster& source, const json::value& object, std::string_view quote) {
    std::string found;
    const list_query query{.type = built_in("Event"),
                           .ns = std::string(text_at(object, "metadata.namespace")),
                           .involved_name = std::string(name_of(object))};
    const auto read = for_each(source, query, [&](const json::value& item) {
        const event happened = parse_event(item);
        if (is_about(happened, object) &&
            mentions(fmt::format("{}: {}", happened.reason, scrub_text(happened.message)), {quote}))
            found = "event " + happened.reason;
    });
    return read ? found : "";
}

std::string log_with_quote(cluster& source, const json::value& pod, std::string_view quote) {
    log_query query{.ns = std::string(text_at(pod, "metadata.namespace")),
                    .pod = std::string(name_of(pod)),
                    .lines = 10'000,
                    .max_bytes = std::size_t{1} << 20};
    for (const char* group : {"spec.containers", "spec.initContainers"}) {
        for (const json::value& container : list_at(pod, group)) {
            query.container = text_at(container, "name");
            for (const bool previous : {false, true}) {
                query.previous = previous;
                if (const auto lines = source.log(query); lines && mentions(*lines, {quote}))
                    return fmt::format("{}log of {} {}", previous ? "previous " : "", query.pod,
                                       query.container);
            }
        }
    }
    return {};
}

std::string workload_log_with_quote(cluster& source, const json::value& workload,
                                    std::string_view quote) {
    std::vector<std::string> labels;
    for (const auto& [key, value] : map_at(workload, "spec.selector.matchLabels"))
        labels.push_back(fmt::format("{}={}", std::string_view(key), plain_text(value)));
    if (labels.empty())
        return {};
    const auto pods = source.list({.type = built_in("Pod"),
                                   .ns = std::string(text_at(workload, "metadata.namespace")),
                                   .labels = fmt::to_string(fmt::join(labels, ",")),
                                   .limit = max_cited_pods});
    std::string found;
    for (std::size_t index = 0; pods && found.empty() && index < pods->items.size(); ++index)
        found = log_with_quote(source, pods->items[index], quote);
    return found;
}

} // namespace

result<std::string> locate_quote(cluster& source, const std::string& ns, std::string_view object,
                                 std::string_view quote) {
    quote = support::trim(quote);
    if (quote.size() < min_quote_bytes)
        return fail("the quote \"{}\" is too short to show anything", quote);

    // "Pod/web", "Pod shop/web" as the scan writes it, or a pod's name alone.
    const std::size_t kind_end = object.find_first_of(" /");
    const std::string_view rest = object.substr(kind_end + 1);
    const std::size_t slash = rest.find('/');
    const auto type =
        source.find_type(kind_end == object.npos ? "Pod" : object.substr(0, kind_end));
    const auto found =
        type ? source.get(*type, slash == rest.npos ? std::string_view(ns) : rest.substr(0, slash),
                          rest.substr(slash + 1))
             : type.error();
    if (!found)
        return fail("{} cannot be read: {}", object, found.error().message);

    std::string place = field_with_quote(scrubbed(*found), "", quote);
    if (place.empty())
        place = event_with_quote(source, *found, quote);
    if (place.empty())
        place = type->kind == "Pod" ? log_with_quote(source, *found, quote)
                                    : workload_log_with_quote(source, *found, quote);
    if (place.empty())
        return fail("\"{}\" is not in the fields, events or logs of {}",
                    support::shorten(quote, 200), object);
    return place;
}

} // namespace belay::kubernetes
