#include "engine/tracer.hpp"

#include "analyzers/rules.hpp"
#include "engine/fixes.hpp"

namespace belay::kubernetes {
namespace {

constexpr std::size_t max_depth = 12;
constexpr std::size_t pods_per_controller = 2;

/// Each one that a trace enters costs a few lists.
constexpr std::size_t max_other_namespaces = 8;

bool is_incident(const finding& found) {
    return found.harm >= harm::degraded;
}

std::ptrdiff_t victims_of(const finding& found) {
    return std::ranges::count_if(
        found.affects, [](const target& one) { return !is_one_of(one.kind, {"Pod", "Service"}); });
}

} // namespace

std::size_t tracer::record(finding found) {
    // Pods whose workload was not read are subjects themselves. A few stand for the rest.
    const json::value* pod = found.subject.kind == "Pod"
                                 ? cache_.find("Pod", found.subject.ns, found.subject.name)
                                 : nullptr;
    if (const std::string_view owner = pod ? text_at(controller_of(*pod), "name") : "";
        !owner.empty()) {
        std::set<target>& shown = shown_pods_[fmt::format("{}/{} {} {}", found.subject.ns, owner,
                                                          cause_name(found.cause), found.subcause)];
        if (shown.size() < pods_per_controller)
            shown.insert(found.subject);
        if (!shown.contains(found.subject))
            found.subject = *shown.begin();
    }
    std::vector<std::size_t>& similar = places_[{found.subject, found.cause}];
    for (const std::size_t place : similar) {
        if (is_same_fault(findings_[place], found)) {
            absorb(findings_[place], std::move(found));
            return place;
        }
    }
    similar.push_back(findings_.size());
    findings_.push_back(std::move(found));
    return similar.back();
}

/// A flaw in a dependency becomes an incident here, as something is now seen to suffer from it.
tracer::roots tracer::roots_behind(const std::vector<target>& dependencies,
                                   const json::value& victim) {
    roots all;
    for (const target& dependency : dependencies) {
        if (dependency.ns != namespace_of(victim) && !namespaces_.contains(dependency.ns)) {
            if (namespaces_.size() == max_other_namespaces)
                continue;
            namespaces_.insert(dependency.ns);
        }
        const json::value* object = cache_.find(dependency.kind, dependency.ns, dependency.name);
        if (!object || depth_ == max_depth)
            continue;
        for (const std::size_t place : roots_of(*object)) {
            finding& root = findings_[place];
            // A wrong address that nobody has used explains nothing.
            if (root.harm == harm::none || (!is_incident(root) && !root.address.empty()))
                continue;
            root.harm = std::max(root.harm, harm::degraded);
            root.affects.push_back(target_of(victim));
            all.insert(place);
        }
    }
    return all;
}

const tracer::roots& tracer::roots_of(const json::value& object) {
    // An object on the present path has no roots yet, which ends a cycle.
    const auto [entry, is_new] = visited_.try_emplace(&object);
    roots& known = entry->second;
    if (!is_new)
        return known;
    ++depth_;
    const diagnosis& own = diagnose(object, cache_);
    roots all = roots_behind(own.depends_on, object);
    evidence unexplained = own.unexplained;
    for (const finding& found : own.findings) {
        if (const roots behind = roots_behind(found.depends_on, object); !behind.empty()) {
            all.insert(behind.begin(), behind.end());
        } else if (!found.is_symptom) {
            const std::size_t place = record(found);
            findings_[place].affects.push_back(target_of(object));
            all.insert(place);
        } else {
            unexplained.insert(unexplained.begin(), found.seen.begin(), found.seen.end());
        }
    }
    failed_addresses_.insert(own.failed_addresses.begin(), own.failed_addresses.end());
    if (!unexplained.empty())
        unexplained_.emplace_back(&object, std::move(unexplained));
    --depth_;
    return known = std::move(all);
}

void tracer::trace(const json::value& object) {
    roots_of(object);
}

std::vector<symptom> tracer::unexplained() const {
    std::vector<symptom> symptoms;
    for (const auto& [object, seen] : unexplained_)
        if (std::ranges::none_of(visited_.at(object),
                                 [&](std::size_t place) { return is_incident(findings_[place]); }))
            symptoms.push_back({target_of(*object), seen});
    return symptoms;
}

void tracer::finish(finding& found) {
    std::set<target> affected(found.affects.begin(), found.affects.end());
    for (const target& victim : found.affects) {
        const json::value* pod =
            victim.kind == "Pod" ? cache_.find("Pod", victim.ns, victim.name) : nullptr;
        if (!pod)
            continue;
        affected.insert(target_of(cache_.top_owner(*pod)));
        if (!is_ready(*pod) && !has_finished(*pod))
            for (const json::value* service :
                 cache_.services_selecting(victim.ns, pod_labels(*pod)))
                affected.insert(target_of(*service));
    }
    affected.erase(found.subject);
    found.affects.assign(affected.begin(), affected.end());
    std::ranges::sort(found.affects, {}, [](const target& one) {
        return std::pair<bool, const target&>(one.kind == "Pod", one);
    });
    complete(found);
}

std::vector<finding> tracer::ranked_findings() && {
    for (finding& found : findings_) {
        // The error may stand in the log of a caller's caller.
        if (found.harm == harm::latent && failed_addresses_.contains(found.address))
            found.harm = harm::degraded;
        finish(found);
    }
    // What serves traffic comes before what only keeps it in shape.
    const auto rank = [](const finding& found) {
        const bool is_upkeep =
            found.cause > cause::scaled_to_zero && found.cause != cause::job_failed;
        return std::tuple(!is_incident(found), is_upkeep, -victims_of(found),
                          found.harm != harm::outage, found.cause);
    };
    std::vector<std::pair<decltype(rank(findings_.front())), std::size_t>> order;
    order.reserve(findings_.size());
    for (const finding& found : findings_)
        order.emplace_back(rank(found), order.size());
    std::ranges::sort(order);
    std::vector<finding> ranked;
    ranked.reserve(order.size());
    for (const auto& [key, place] : order)
        ranked.push_back(std::move(findings_[place]));
    return ranked;
}

} // namespace belay::kubernetes
