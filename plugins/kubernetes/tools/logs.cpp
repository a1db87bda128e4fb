#include "tools/logs.hpp"

#include "cluster/selector.hpp"
#include "cluster/target.hpp"
#include "tools/describe.hpp"
#include "tools/tools.hpp"

#include <re2/re2.h>

namespace belay::kubernetes {
namespace {

constexpr std::size_t default_log_lines = 50;
constexpr std::size_t max_pods_shown = 3;
constexpr std::size_t max_pods_searched = 10;

/// "90s", "10m", "1h30m", "2d", or a number of seconds. Empty is 0.
reading<std::chrono::seconds> parse_since(const std::string& text) {
    static const RE2 part(R"((\d{1,8}) *([smhd]|$) *)");
    std::int64_t total = 0;
    re2::StringPiece rest(text);
    std::int64_t count = 0;
    for (std::string unit; RE2::Consume(&rest, part, &count, &unit);)
        total += count * (unit == "d" ? 86'400 : unit == "h" ? 3600 : unit == "m" ? 60 : 1);
    if (!rest.empty())
        return read_error{"`since` must be a duration such as 30s, 10m or 2h."};
    return std::chrono::seconds(total);
}

std::string log_heading(const log_query& query) {
    return fmt::format("{} the {}log of {} {}:\n", query.pattern.empty() ? "End of" : "Matches in",
                       query.previous ? "previous " : "", query.pod, query.container);
}

std::string log_or_placeholder(const log_query& query, const std::string& lines) {
    if (!lines.empty())
        return lines;
    return query.pattern.empty() ? "(empty)\n" : "(none)\n";
}

struct log_source {
    bool ready;
    std::int64_t restarts;
    std::string pod;
    std::string container;
};

/// The pods that the object's selector matches, those that are not ready first.
reading<std::vector<log_source>> selected_pods(cluster& source, const json::value& owner) {
    json::value selector = value_at(owner, "spec.selector");
    if (map_at(owner, "spec.selector").empty())
        return read_error{title_of(owner) + " has no selector, so it has no pods of its own."};
    if (is_one_of(text_at(owner, "kind"), {"Service", "ReplicationController"}))
        selector = json::object{{"matchLabels", selector}};
    std::vector<log_source> pods;
    const list_query query{.type = built_in("Pod"),
                           .ns = std::string(text_at(owner, "metadata.namespace")),
                           .labels = labels_text(map_at(selector, "matchLabels"))};
    const auto read = for_each(source, query, [&](const json::value& pod) {
        if (!selects(selector, map_at(pod, "metadata.labels")))
            return;
        std::int64_t restarts = 0;
        for (const json::value& status : list_at(pod, "status.containerStatuses"))
            restarts += number_at(status, "restartCount");
        pods.push_back({condition_holds(pod, "Ready"), restarts, std::string(name_of(pod)),
                        container_of_interest(pod)});
    });
    if (!read)
        return read.error();
    if (pods.empty())
        return read_error{fmt::format("No pod of {} was found.", title_of(owner))};
    std::ranges::sort(pods, {}, [](const log_source& one) {
        return std::tuple(one.ready, -one.restarts, std::string_view(one.pod));
    });
    return pods;
}

reading<std::string> logs_of_workload(cluster& source, const json::value& owner,
                                      const log_query& wanted) {
    const auto pods = selected_pods(source, owner);
    if (!pods)
        return pods.error();
    std::string text;
    std::optional<read_error> first_error;
    std::size_t tried = 0;
    std::size_t read = 0;
    std::size_t shown = 0;
    for (; tried < std::min(pods->size(), max_pods_searched) && shown < max_pods_shown; ++tried) {
        const log_source& one = (*pods)[tried];
        log_query query = wanted;
        query.pod = one.pod;
        query.container = wanted.container.empty() ? one.container : wanted.container;
        query.max_bytes /= std::min(pods->size(), max_pods_shown);
        const auto lines = source.log(query);
        if (!lines) {
            first_error = first_error.value_or(lines.error());
            continue;
        }
        ++read;
        if (!lines->empty() || query.pattern.empty()) {
            text.append(log_heading(query)).append(log_or_placeholder(query, *lines));
            ++shown;
        }
    }
    if (read == 0)
        return *first_error;
    return fmt::format("{}: read the logs of {} of its {} pods.\n{}{}", title_of(owner), read,
                       pods->size(), text.empty() ? "No line matches.\n" : text,
                       first_error ? first_error->message + '\n' : "");
}

/// People and models often give a workload's name for a pod's.
std::optional<json::value> workload_named(cluster& source, const target& subject) {
    for (const char* kind : {"Deployment", "StatefulSet", "DaemonSet", "Job", "Service"})
        if (auto found = source.get(built_in(kind), subject.ns, subject.name))
            return std::move(*found);
    return std::nullopt;
}

} // namespace

reading<std::string> get_pod_logs(cluster& source, const json::value& input) {
    const target subject = target::from(input, source);
    const auto since = parse_since(plain_text(value_at(input, "since")));
    if (!since)
        return since.error();
    log_query query{.ns = subject.ns,
                    .pod = subject.name,
                    .container = std::string(text_at(input, "container")),
                    .previous = true_at(input, "previous"),
                    .lines = size_field(input.as_object(), "tail_lines", default_log_lines),
                    .pattern = std::string(text_at(input, "pattern")),
                    .since = *since};

    if (type_named(built_in_types(), subject.kind) != &built_in("Pod")) {
        const auto owner = fetch_object(source, subject);
        return owner ? logs_of_workload(source, *owner, query) : owner.error();
    }
    std::optional<read_error> no_pod;
    if (query.container.empty()) {
        if (const auto pod = fetch_object(source, subject))
            query.container = container_of_interest(*pod);
        else
            no_pod = pod.error();
    }
    // A role may allow logs and not pods, so the server is asked in any case.
    const auto lines = source.log(query);
    if (lines)
        return log_heading(query) + log_or_placeholder(query, *lines);
    const read_error error = no_pod.value_or(lines.error());
    if (error.reason != read_error::why::failed &&
        !source.get(built_in("Pod"), subject.ns, subject.name))
        if (const auto workload = workload_named(source, subject))
            return logs_of_workload(source, *workload, query);
    return error;
}

} // namespace belay::kubernetes
