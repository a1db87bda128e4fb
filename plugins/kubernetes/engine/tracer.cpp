#include "engine/tracer.hpp"

#include "analyzers/rules.hpp"
#include "engine/fixes.hpp"

namespace belay::kubernetes {
namespace {

constexpr std::size_t max_depth = 12;
constexpr std::size_t pods_per_controller = 2;
constexpr std::size_t max_victim_quotes = 2;

/// Each further namespace that a trace enters costs a few list requests.
constexpr std::size_t max_other_namespaces = 8;

/// A Service with no backend affects its callers rather than itself.
bool only_forwards(const json::value& object) {
    return kind_of(object) == "Service";
}

std::ptrdiff_t count_affected(const finding& found) {
    return std::ranges::count_if(
        found.affects, [](const target& one) { return !is_one_of(one.kind, {"Pod", "Service"}); });
}

} // namespace

std::size_t tracer::record(finding found) {
    // Pods whose workload was not read are subjects themselves. Only a few are reported.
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
    std::vector<std::size_t>& similar = indexes_[{found.subject, found.cause}];
    for (const std::size_t index : similar) {
        if (is_same_fault(findings_[index], found)) {
            merge_into(findings_[index], std::move(found));
            return index;
        }
    }
    similar.push_back(findings_.size());
    findings_.push_back(std::move(found));
    return similar.back();
}

/// Returns the root causes of these dependencies, and adds `victim` to what they affect. A latent
/// one becomes an incident, since it now has an observed impact.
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
        for (const std::size_t index : roots_of(*object)) {
            finding& root = findings_[index];
            // A flaw in one address explains only the failures of those that use it.
            if (root.harm == harm::none || (!root.is_incident() && !root.address.empty()))
                continue;
            if (!only_forwards(victim))
                root.harm = std::max(root.harm, harm::degraded);
            root.affects.push_back(target_of(victim));
            all.insert(index);
        }
    }
    return all;
}

/// Records an affected object's evidence on its root causes, up to a few for each.
void tracer::quote_victim(const roots& behind, const evidence& symptoms) {
    if (symptoms.empty())
        return;
    const auto line = std::ranges::find_if(
        symptoms, [](const observation& one) { return mentions(one.field, {"log["}); });
    for (const std::size_t index : behind)
        if (victim_quotes_[index].size() < max_victim_quotes)
            victim_quotes_[index].push_back(line == symptoms.end() ? symptoms.front() : *line);
}

const tracer::roots& tracer::roots_of(const json::value& object) {
    // An object that is still being traced has no roots yet, which breaks a cycle.
    const auto [entry, is_new] = visited_.try_emplace(&object);
    roots& known = entry->second;
    if (!is_new)
        return known;
    ++depth_;
    const diagnosis& own = diagnose(object, cache_);
    roots all = roots_behind(own.depends_on, object);
    if (!only_forwards(object))
        quote_victim(all, own.unexplained);
    evidence unexplained = own.unexplained;
    for (const finding& found : own.findings) {
        if (const roots behind = roots_behind(found.depends_on, object); !behind.empty()) {
            quote_victim(behind, found.seen);
            all.insert(behind.begin(), behind.end());
        } else if (!found.is_symptom) {
            const std::size_t index = record(found);
            findings_[index].affects.push_back(target_of(object));
            all.insert(index);
        } else {
            unexplained.insert(unexplained.begin(), found.seen.begin(), found.seen.end());
        }
    }
    used_addresses_.insert(own.used_addresses.begin(), own.used_addresses.end());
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
    for (const auto& [object, seen] : unexplained_) {
        const roots& known = visited_.at(object);
        const bool explained = only_forwards(*object)
                                   ? !known.empty()
                                   : std::ranges::any_of(known, [&](std::size_t index) {
                                         return findings_[index].is_incident();
                                     });
        if (!explained)
            symptoms.push_back({target_of(*object), seen});
    }
    return symptoms;
}

void tracer::finish(finding& found) {
    std::set<target> affected(found.affects.begin(), found.affects.end());
    std::set<target> with_affected_pods;
    for (const target& victim : found.affects) {
        const json::value* pod =
            victim.kind == "Pod" ? cache_.find("Pod", victim.ns, victim.name) : nullptr;
        if (!pod)
            continue;
        affected.insert(*with_affected_pods.insert(target_of(cache_.top_owner(*pod))).first);
        if (!is_ready(*pod) && !has_finished(*pod))
            for (const json::value* service :
                 cache_.selecting("Service", victim.ns, pod_labels(*pod)))
                affected.insert(target_of(*service));
    }
    affected.erase(found.subject);
    found.affects.assign(affected.begin(), affected.end());
    // Workloads that are hit directly come first, then their callers, and pods last.
    std::ranges::sort(found.affects, {}, [&](const target& one) {
        return std::tuple<bool, bool, const target&>(one.kind == "Pod",
                                                     !with_affected_pods.contains(one), one);
    });
    add_pod_deletion(found, cache_);
    complete(found);
}

std::vector<finding> tracer::ranked_findings() && {
    for (const auto& [index, quotes] : victim_quotes_)
        findings_[index].seen.insert(findings_[index].seen.end(), quotes.begin(), quotes.end());
    for (finding& found : findings_) {
        // The error may be in the log of an indirect caller.
        if (found.harm == harm::latent && used_addresses_.contains(found.address))
            found.harm = harm::degraded;
        finish(found);
    }
    // Faults of controllers, autoscalers and budgets rank below those that stop traffic.
    constexpr cause_set indirect{cause::rollout_stalled, cause::suspended,
                                 cause::autoscaler_failing, cause::disruption_blocked,
                                 cause::condition_failing};
    const auto rank = [&](const finding& found) {
        return std::tuple(!found.is_incident(), indirect.contains(found.cause),
                          -count_affected(found), found.harm != harm::outage, found.cause);
    };
    std::vector<std::pair<decltype(rank(findings_.front())), std::size_t>> order;
    order.reserve(findings_.size());
    for (const finding& found : findings_)
        order.emplace_back(rank(found), order.size());
    std::ranges::sort(order);
    std::vector<finding> ranked;
    ranked.reserve(order.size());
    for (const auto& [key, index] : order)
        ranked.push_back(std::move(findings_[index]));
    return ranked;
}

} // namespace belay::kubernetes
