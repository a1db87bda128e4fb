#include "tools/tools.hpp"

#include "cluster/documents.hpp"
#include "cluster/target.hpp"
#include "tools/columns.hpp"
#include "tools/describe.hpp"
#include "tools/logs.hpp"
#include "tools/revisions.hpp"
#include "tools/scrub.hpp"

#include <fmt/format.h>

namespace belay::kubernetes {
namespace {

constexpr std::size_t default_page_items = 50;
constexpr std::size_t max_events = 30;
constexpr std::size_t max_empty_pages = 100;

/// People and models often give a workload's name for one of its pods.
std::string pods_named_like(cluster& source, const target& subject) {
    const auto listed = source.list({.type = built_in("Pod"), .ns = subject.ns});
    std::vector<std::string_view> names;
    for (std::size_t index = 0; listed && index < listed->items.size() && names.size() < 5; ++index)
        if (name_of(listed->items[index]).starts_with(subject.name + '-'))
            names.push_back(name_of(listed->items[index]));
    return names.empty() ? "" : fmt::format("\nPods with such a name: {}", fmt::join(names, ", "));
}

reading<std::string> get_pod(cluster& source, const json::value& input) {
    const auto pod = fetch_object(source, target::from(input, source));
    if (!pod)
        return pod.error();
    return describe_pod(*pod);
}

reading<std::string> get_resource(cluster& source, const json::value& input) {
    auto object = fetch_object(source, target::from(input, source));
    if (!object)
        return object.error();
    return to_yaml(scrubbed(std::move(*object)));
}

/// The newest events, with warnings ahead of the rest when there are too many.
class event_digest {
public:
    void add(event happened) {
        ++total_;
        kept_.push_back(std::move(happened));
        if (kept_.size() > max_events)
            kept_.erase(std::ranges::min_element(
                kept_, {}, [](const event& one) { return std::pair(one.warning, one.time); }));
    }

    std::string text(bool partial) && {
        std::ranges::sort(kept_, {}, &event::time);
        std::string lines = total_ == 0 ? "No events. They expire after about an hour.\n" : "";
        if (partial && total_ == 0)
            lines = "No events were found, but not all could be read.\n";
        for (const event& happened : kept_)
            lines += describe_event(happened) + '\n';
        if (total_ > kept_.size())
            lines +=
                fmt::format("{} older or normal events are left out.\n", total_ - kept_.size());
        return lines;
    }

private:
    std::vector<event> kept_;
    std::size_t total_ = 0;
};

reading<std::string> get_events(cluster& source, const json::value& input) {
    const target subject = target::from(input, source);
    list_query query{
        .type = built_in("Event"), .ns = subject.ns, .involved_name = subject.name, .limit = 500};
    std::optional<json::value> object;
    std::string kind;
    if (!subject.name.empty()) {
        if (const auto valid = check_name("name", subject.name); !valid)
            return read_error{valid.error().message};
        const auto type = source.find_type(subject.kind);
        if (!type)
            return type.error();
        if (!type->namespaced)
            query.ns.clear();
        if (!text_at(input, "kind").empty())
            kind = type->kind;
        // The events of an object that is gone are still worth reading.
        if (auto found = source.get(*type, subject.ns, subject.name))
            object = std::move(*found);
    }
    event_digest digest;
    const auto read = for_each(source, query, [&](const json::value& item) {
        event happened = parse_event(item);
        if (object ? is_about(happened, *object) : kind.empty() || happened.kind == kind)
            digest.add(std::move(happened));
    });
    if (!read)
        return read.error();
    return std::move(digest).text(*read);
}

reading<std::string> list_resources(cluster& source, const json::value& input) {
    const target subject = target::from(input, source);
    const auto type = source.find_type(subject.kind);
    if (!type)
        return type.error();
    const bool everywhere = true_at(input, "all_namespaces") && type->namespaced;
    list_query query{.type = *type,
                     .ns = everywhere ? "" : subject.ns,
                     .labels = std::string(text_at(input, "label_selector")),
                     .limit = size_field(input.as_object(), "limit", default_page_items),
                     .continue_token = std::string(text_at(input, "continue"))};
    auto found = source.list(query);
    for (std::size_t pages = 0;
         found && found->items.empty() && !found->next.empty() && pages < max_empty_pages;
         ++pages) {
        query.continue_token = found->next;
        found = source.list(query);
    }
    if (!found)
        return found.error();

    const std::size_t shown = std::min(found->items.size(), query.limit);
    std::string text =
        fmt::format("{}{}: {} shown\n", type->plural,
                    type->namespaced && !everywhere ? " in " + subject.ns : "", shown);
    for (const json::value& item : std::span(found->items.data(), shown))
        text += fmt::format("{}{}{}\n", everywhere ? text_at(item, "metadata.namespace") : "",
                            everywhere ? "/" : "", list_row(item, source.now()));
    if (shown < found->items.size())
        text += fmt::format("{} more, and the server does not page them. Use label_selector.\n",
                            found->items.size() - shown);
    else if (!found->next.empty())
        text += fmt::format("{} more. For the next page, call again with continue: \"{}\"\n",
                            found->remaining > 0 ? std::to_string(found->remaining) : "There are",
                            found->next);
    if (found->partial)
        text += "The cluster may have others that were not saved or may not be read.\n";
    return text;
}

} // namespace

reading<json::value> fetch_object(cluster& source, const target& subject) {
    const auto type = source.find_type(subject.kind);
    if (!type)
        return type.error();
    auto object = source.get(*type, subject.ns, subject.name);
    if (object || type->kind != "Pod" || object.error().reason == read_error::why::failed)
        return object;
    return read_error{object.error().message + pods_named_like(source, subject),
                      object.error().reason};
}

std::string input_schema(std::string_view properties, std::string_view required) {
    return fmt::format(R"({{"type": "object", "additionalProperties": false, "required": [{}],
        "properties": {{"namespace": {{"type": "string"}}, {}}}}})",
                       required, properties);
}

std::vector<read_tool> read_tools() {
    const std::string name = R"("name": {"type": "string"})";
    const std::string kind = R"("kind": {"type": "string"}, )";
    std::string pod = input_schema(name, R"("name")");
    pod.insert(1, R"("x-ignore": ["kind"], )"); // Models pass it on from a finding.
    return {
        {"get_pod", "A pod's state, exits, limits and probes.", pod, get_pod},
        {"get_pod_yaml", "A pod's whole YAML.", pod, get_resource},
        {"get_pod_logs", "The last log lines of a pod, or of a workload's pods.",
         input_schema(kind + name + R"(,
             "pattern": {"type": "string", "description": "Regex"},
             "since": {"type": "string", "description": "Such as 10m"},
             "container": {"type": "string"},
             "previous": {"type": "boolean"},
             "tail_lines": {"type": "integer", "minimum": 1, "maximum": 10000})",
                      R"("name")"),
         get_pod_logs},
        {"get_events", "Recent events of one object, or of the namespace.",
         input_schema(kind + name, ""), get_events},
        {"list_resources", "List objects of a kind, by default pods.",
         input_schema(kind + R"(
             "label_selector": {"type": "string"},
             "all_namespaces": {"type": "boolean"},
             "limit": {"type": "integer", "minimum": 1, "maximum": 500},
             "continue": {"type": "string"})",
                      ""),
         list_resources},
        {"get_resource", "The YAML of an object of any kind.",
         input_schema(kind + name, R"("name")"), get_resource},
        {"compare_revisions", "What changed in a workload's last rollout.",
         input_schema(kind + name + R"(, "from": {"type": "integer"})", R"("name")"),
         compare_revisions},
    };
}

} // namespace belay::kubernetes
