#include "engine/investigation.hpp"

#include "analyzers/rules.hpp"
#include "cluster/selector.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <span>

namespace belay::kubernetes {
namespace {

constexpr std::size_t max_page_bytes = 18'000;
constexpr std::size_t max_brief_value_bytes = 160;
constexpr std::size_t pods_per_owner = 2;
constexpr std::size_t pods_per_cause = 20;
constexpr std::size_t max_unexplained_objects = 8;

/// Reads the namespace's pods a page at a time, and diagnoses those that are wanted.
pod_list read_pods(facts& known, const std::function<bool(const pod_summary&)>& wanted) {
    pod_list list;
    const auto read = known.each("Pod", [&](const json::value& pod) {
        pod_summary& summary = list.pods.emplace_back(pod);
        if (wanted(summary))
            summary.found = diagnose_pod(pod, known);
    });
    if (!read)
        return {.error = read.error()};
    list.partial = *read;
    return list;
}

/// For kinds that have no rules of their own.
diagnosis diagnose_by_status(const json::value& object) {
    const auto conclude = [](bool well, observation seen) {
        return well ? diagnosis::found(cause::healthy, {std::move(seen)})
                    : diagnosis::doubt({}, {std::move(seen)});
    };
    for (const char* type : {"Ready", "Available"})
        if (condition_of(object, type).is_object())
            return conclude(condition_holds(object, type), observe_condition(object, type));
    const std::string_view phase = text_at(object, "status.phase");
    if (is_one_of(phase, {"Bound", "Active", "Pending", "Lost", "Failed"}))
        return conclude(is_one_of(phase, {"Bound", "Active"}), observe(object, "status.phase"));
    return diagnosis::doubt({cause::healthy},
                            {{title_of(object), "status", "tells nothing of its health"}});
}

diagnosis diagnose(const resource_type& type, const json::value& object, facts& known) {
    const std::string_view kind =
        is_one_of(type.group(), {"", "apps", "batch"}) ? std::string_view(type.kind) : "";
    if (kind == "Pod")
        return diagnose_pod(object, known);
    if (kind == "Service")
        return diagnose_service(object, read_pods(known, [](const pod_summary&) { return false; }),
                                known);
    if (kind != "ReplicaSet" && std::ranges::find(workload_kinds, kind) == workload_kinds.end())
        return diagnose_by_status(object);
    const pod_list pods = read_pods(known, [&](const pod_summary& pod) {
        return pod.controller.is_null() ? selects(value_at(object, "spec.selector"), pod.labels)
                                        : owns(object, pod, known);
    });
    return diagnose_workload(object, pods, known);
}

/// A scan's results, ordered so that its first page shows every kind of trouble.
class scan_report {
public:
    void add(std::string_view kind, std::string_view name, const diagnosis& found,
             std::string_view owner = {}) {
        ++checked_;
        for (const finding& one : found.findings) {
            if (one.cause == cause::healthy)
                continue;
            const bool repeat =
                kind == "Pod" && ((!owner.empty() &&
                                   ++by_owner_[{std::string(owner), one.cause}] > pods_per_owner) ||
                                  ++by_cause_[one.cause] > pods_per_cause);
            (repeat ? repeats_ : firsts_).push_back({std::string(kind), std::string(name), one});
        }
        if (found.findings.empty() && !found.unexplained.empty() &&
            unexplained_count_++ < max_unexplained_objects)
            unexplained_.emplace_back(
                json::object{{"kind", kind},
                             {"name", name},
                             {"evidence", to_json(brief({found.unexplained.back()}))}});
    }

    json::object page(std::size_t offset) && {
        const std::size_t distinct = firsts_.size();
        std::ranges::move(repeats_, std::back_inserter(firsts_));
        offset = std::min(offset, firsts_.size());
        const std::size_t end = offset < distinct ? distinct : firsts_.size();
        const std::span<const entry> due = std::span(firsts_).subspan(offset, end - offset);

        json::array findings = fitting(due, false);
        if (findings.size() < due.size())
            findings = fitting(due, true);
        const std::size_t next = offset + findings.size();
        json::object report{{"objects_checked", checked_}, {"findings", std::move(findings)}};
        if (checked_ == 0)
            report["note"] = "Nothing runs in this namespace. Is its name right?";
        if (next < firsts_.size())
            report["more"] = {{"findings", firsts_.size() - next}, {"offset", next}};
        if (unexplained_count_ > 0 && offset == 0)
            report["unexplained"] = std::move(unexplained_);
        if (unexplained_count_ > max_unexplained_objects)
            report["unexplained_count"] = unexplained_count_;
        if (next > offset) // A small model goes by the last result more than by its prompt.
            report["next"] = "Call validate_diagnosis with the kind, name and cause of a finding.";
        return report;
    }

private:
    struct entry {
        std::string kind;
        std::string name;
        finding found;
    };

    static evidence brief(const evidence& seen) {
        observation first = seen.front();
        first.value = support::shorten(first.value, max_brief_value_bytes);
        return {first};
    }

    static json::array fitting(std::span<const entry> entries, bool briefly) {
        json::array findings;
        std::size_t bytes = 0;
        for (const entry& one : entries) {
            json::object item{
                {"kind", one.kind},
                {"name", one.name},
                {"cause", cause_name(one.found.cause)},
                {"evidence", to_json(briefly ? brief(one.found.seen) : one.found.seen)}};
            bytes += support::to_json_text(item).size();
            if (bytes > max_page_bytes)
                break;
            findings.emplace_back(std::move(item));
        }
        return findings;
    }

    std::vector<entry> firsts_;
    std::vector<entry> repeats_;
    std::map<std::pair<std::string, cause>, std::size_t> by_owner_;
    std::map<cause, std::size_t> by_cause_;
    json::array unexplained_;
    std::size_t unexplained_count_ = 0;
    std::size_t checked_ = 0;
};

} // namespace

judgement validate(cluster& source, const target& subject, cause claimed) {
    const auto type = source.find_type(subject.kind);
    const auto object = type ? source.get(*type, subject.ns, subject.name) : type.error();
    if (!object)
        return {outcome::inconclusive,
                "It could not be read. Check its kind, namespace and name.",
                {{subject.kind + '/' + subject.name, "object", object.error().message}}};
    facts known(source, subject.ns);
    return judge(diagnose(*type, *object, known), claimed);
}

reading<json::object> scan(cluster& source, const std::string& ns, std::size_t offset) {
    facts known(source, ns);
    const pod_list pods = read_pods(known, [](const pod_summary&) { return true; });
    if (pods.error && pods.error->reason != read_error::why::withheld)
        return *pods.error;

    scan_report report;
    json::array unread;
    if (pods.error)
        unread.emplace_back("Pod");
    std::vector<std::string_view> kinds(workload_kinds.begin(), workload_kinds.end());
    kinds.emplace_back("Service");
    for (const std::string_view kind : kinds) {
        const auto& objects = known.all(kind);
        if (!objects) {
            unread.emplace_back(kind);
            continue;
        }
        for (const json::value& object : *objects)
            report.add(
                kind, name_of(object),
                (kind == "Service" ? diagnose_service : diagnose_workload)(object, pods, known));
    }
    if (unread.size() > kinds.size())
        return *pods.error;
    for (const pod_summary& pod : pods.pods)
        report.add("Pod", pod.name, pod.found, text_at(pod.controller, "name"));

    json::object found = std::move(report).page(offset);
    found["namespace"] = ns;
    if (!unread.empty())
        found["unread"] = std::move(unread);
    return found;
}

} // namespace belay::kubernetes
