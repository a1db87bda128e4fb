#include "engine/investigation.hpp"

#include "analyzers/rules.hpp"

namespace belay::kubernetes {
namespace {

constexpr std::size_t max_contrary_findings = 3;

/// These show in the logs and addresses of other workloads, so only a scan finds them all.
constexpr cause_set causes_found_in_callers{cause::dependency_failing, cause::bad_address,
                                            cause::traffic_blocked};

reading<json::value> read_subject(cluster& source, const target& subject) {
    const auto type = source.find_type(subject.kind);
    if (!type)
        return type.error();
    // Every namespace can be asked about, whether or not its own object can be read.
    if (type->kind == "Namespace")
        return json::value(json::object{{"kind", "Namespace"},
                                        {"metadata", json::object{{"name", subject.name}}}});
    return source.get(*type, subject.ns, subject.name);
}

bool is_judged_by_scan(const json::value& object) {
    return is_one_of(kind_of(object), {"Namespace", "ResourceQuota"});
}

/// The findings of a scan that concern the object. For a namespace that is all of them.
std::vector<finding> findings_of_scan(cluster& source, const json::value& object,
                                      object_cache& cache, const engine_options& options) {
    const bool whole = kind_of(object) == "Namespace";
    auto scanned =
        scan(source, std::string(whole ? name_of(object) : namespace_of(object)), options);
    if (!scanned)
        return {};
    const target own = target_of(object);
    const target owner = target_of(cache.top_owner(object));
    std::erase_if(scanned->findings, [&](const finding& found) {
        const auto quotes_it = [&](const observation& one) {
            return one.object == title_of(object);
        };
        return !whole && found.subject != own && found.subject != owner &&
               std::ranges::find(found.affects, own) == found.affects.end() &&
               !(is_judged_by_scan(object) && std::ranges::any_of(found.seen, quotes_it));
    });
    return std::move(scanned->findings);
}

evidence signs_of_health(const json::value& object, object_cache& cache) {
    evidence seen{observe(object, "status.phase"), observe(object, "status.readyReplicas"),
                  observe(object, "status.numberReady"),
                  observe(object, "status.lastSuccessfulTime")};
    for (const char* type :
         {"Ready", "Available", "Complete", "ScalingActive", "DisruptionAllowed"})
        if (condition_holds(object, type))
            seen.push_back(observe_condition(object, type));
    for (const json::value& status : list_at(object, "status.containerStatuses"))
        if (const auto restarts = number_at(status, "restartCount"); restarts > 0)
            seen.emplace_back(title_of(object),
                              fmt::format("status.containerStatuses[{}]", text_at(status, "name")),
                              fmt::format("restartCount {}, running since {}", restarts,
                                          text_at(status, "state.running.startedAt")));
    if (const json::object& selector = map_at(object, "spec.selector");
        kind_of(object) == "Service" && !selector.empty()) {
        const objects pods = cache.with_labels("Pod", namespace_of(object), selector);
        const auto ready =
            std::ranges::count_if(pods, [](const json::value* pod) { return is_ready(*pod); });
        seen.emplace_back(title_of(object), "selected pods",
                          fmt::format("{} ready of {}", ready, pods.size()));
    }
    seen.emplace_back(title_of(object), "not checked",
                      "latency, and errors inside the application");
    return seen;
}

/// What `healthy` needs of every kind: no failed read, and no fresh warning.
void check_before_healthy(const json::value& object, diagnosis& found, object_cache& cache) {
    // The analyzers of these kinds check warnings themselves.
    if (!is_one_of(kind_of(object), {"Pod", "Job", "CronJob"})) {
        const auto events = cache.events_of(object);
        if (const event* warning = last_event(events, [&](const event& one) {
                return is_meaningful_warning(one) && one.time + 10min > cache.now();
            }))
            found.unexplained.push_back(observe(*warning));
        if (auto gap = cache.missing_events(object))
            found.gaps.push_back(std::move(*gap));
    }
    if (kind_of(object) == "Node")
        check_sandboxes(object, found, cache);
    if (found.gaps.empty() && !cache.unread().empty())
        found.gaps.emplace_back(title_of(object), "could not be read",
                                fmt::to_string(fmt::join(cache.unread(), ", ")));
}

finding healthy_finding(const json::value& object, object_cache& cache) {
    finding healthy = make_finding(object, cause::healthy, "", signs_of_health(object, cache));
    if (!cache.not_held().empty()) {
        const std::string missing = fmt::to_string(fmt::join(cache.not_held(), ", "));
        healthy.seen.emplace_back(title_of(object), "not available, so not checked", missing);
        healthy.detail = "also not checked, as they were not available: " + missing;
    }
    tracer(cache).finish(healthy);
    return healthy;
}

std::string claim_text(cause which, std::string_view subcause) {
    return subcause.empty() ? std::string(cause_name(which))
                            : fmt::format("{} ({})", cause_name(which), subcause);
}

/// The judgement on a claimed cause that no finding confirms.
judgement reject(const diagnosis& found, cause claimed, std::string_view subcause) {
    std::vector<std::string> shown;
    evidence seen;
    for (const finding& other : found.findings) {
        if (shown.size() == max_contrary_findings)
            break;
        shown.push_back(claim_text(other.cause, other.subcause));
        seen.insert(seen.end(), other.seen.begin(), other.seen.end());
    }
    seen.insert(seen.end(), found.unexplained.begin(), found.unexplained.end());
    seen.insert(seen.end(), found.gaps.begin(), found.gaps.end());

    bool refuted = found.ruled_out.contains(claimed);
    if (const finding* sibling = found.find(claimed))
        refuted = !sibling->subcause.empty();
    if (claimed == cause::healthy)
        refuted = found.unhealthy || std::ranges::any_of(found.findings, &finding::is_incident);
    const std::string claim = claim_text(claimed, subcause);
    const std::string instead =
        shown.empty() ? "" : fmt::format(" It shows {}.", fmt::join(shown, " and "));
    if (refuted)
        return {outcome::refuted, fmt::format("The evidence does not show {}.{}", claim, instead),
                seen};
    return {outcome::inconclusive,
            fmt::format("What could be read neither shows {} nor rules it out.{}", claim, instead),
            seen};
}

judgement confirm(finding found, std::string_view subcause) {
    return {outcome::confirmed,
            fmt::format("The evidence shows {}.", claim_text(found.cause, subcause)), found.seen,
            std::move(found)};
}

std::vector<finding> root_causes(const json::value& object, object_cache& cache) {
    tracer traced(cache);
    traced.trace(object);
    std::vector<finding> roots = std::move(traced).ranked_findings();
    // Drop the findings on dependencies that do not affect this object.
    const target own = target_of(object);
    std::erase_if(roots, [&](const finding& one) {
        return one.subject != own && std::ranges::find(one.affects, own) == one.affects.end();
    });
    return roots;
}

/// Adds what pods reported of this cause before their node went down. A scan leaves that out, but
/// it is true, and must not be confirmed only for those who may not read nodes.
void add_last_reported(diagnosis& found, cause claimed, cluster& source, const json::value& object,
                       const engine_options& options) {
    object_cache cache(source, options);
    cache.judges_stale_status = true;
    for (finding one : diagnose(cache.keep(object), cache).findings) {
        if (one.cause != claimed)
            continue;
        one.seen.emplace_back(title_of(object), "status",
                              "as last reported; a node has stopped being ready since");
        found.findings.push_back(std::move(one));
    }
}

} // namespace

judgement validate(cluster& source, const target& subject, cause claimed, std::string_view subcause,
                   const engine_options& options) {
    const auto read = read_subject(source, subject);
    if (!read)
        return {outcome::inconclusive,
                "It could not be read. Check its kind, namespace and name.",
                {{subject.kind + '/' + subject.name, "object", read.error().message}}};
    object_cache cache(source, options);
    const json::value& object = cache.keep(*read);
    diagnosis found = diagnose(object, cache);
    const auto is_claimed = [&](const finding& one) {
        return one.cause == claimed && is_one_of(subcause, {"", one.subcause});
    };
    if (cache.skipped_stale_status && claimed != cause::healthy &&
        std::ranges::none_of(found.findings, is_claimed))
        add_last_reported(found, claimed, source, object, options);
    if (source.cancelled())
        return {outcome::inconclusive, "The check was cancelled."};

    if (claimed == cause::healthy && subcause.empty() && found.is_healthy()) {
        check_before_healthy(object, found, cache);
        if (found.is_healthy())
            return confirm(healthy_finding(object, cache), "");
    }
    if (const auto held = std::ranges::find_if(found.findings, is_claimed);
        held != found.findings.end()) {
        held->affects.push_back(target_of(object));
        tracer(cache).finish(*held);
        judgement confirmed = confirm(*held, subcause);
        std::vector<finding> roots = root_causes(object, cache);
        const bool is_root = std::ranges::any_of(
            roots, [&](const finding& root) { return is_same_fault(root, *held); });
        if (!is_root && !roots.empty())
            confirmed.root = std::move(roots.front());
        else if (is_root && held->subject != target_of(cache.top_owner(object)))
            confirmed.root = *held;
        return confirmed;
    }
    if (is_judged_by_scan(object) ||
        (causes_found_in_callers.contains(claimed) && !namespace_of(object).empty())) {
        std::vector<finding> scanned = findings_of_scan(source, object, cache, options);
        if (const auto held = std::ranges::find_if(scanned, is_claimed); held != scanned.end())
            return confirm(std::move(*held), subcause);
        if (is_judged_by_scan(object))
            found.findings = std::move(scanned);
    }
    return reject(found, claimed, subcause);
}

std::vector<finding> explain(cluster& source, const target& subject,
                             const engine_options& options) {
    const auto read = read_subject(source, subject);
    if (!read)
        return {};
    object_cache cache(source, options);
    const json::value& object = cache.keep(*read);
    std::vector<finding> roots = root_causes(object, cache);
    // The question is about this object, so a flaw of its own that makes it unhealthy counts as a
    // cause.
    const bool unhealthy = diagnose(object, cache).unhealthy;
    std::erase_if(roots, [&](const finding& one) {
        return options.mutes(one) || (!one.is_incident() && !unhealthy);
    });
    if (roots.empty() && (is_judged_by_scan(object) || !namespace_of(object).empty()))
        return findings_of_scan(source, object, cache, options);
    return roots;
}

} // namespace belay::kubernetes
