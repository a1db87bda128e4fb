// From the failed calls in a log to the Services that they were meant for.
#include "analyzers/rules.hpp"

#include <re2/re2.h>

namespace belay::kubernetes {
namespace {

/// In the log of a container that looks healthy, a failure must occur this often to count. One that
/// the API objects do not confirm must also be among the last lines.
constexpr std::ptrdiff_t min_repeats = 3;

constexpr std::size_t max_distinct_failures = 12;

struct failed_call {
    const log_match* last = nullptr;
    std::ptrdiff_t count = 0;
    address called{};
    bool is_configured = false; ///< The pod's own configuration has the address.
};

/// Whether the name server gave no answer, as opposed to "no such name". The JVM does not say.
bool is_unanswered_lookup(const log_match& match, bool name_exists) {
    return match.name == "unknown_host" &&
           (mentions(match.line,
                     {"i/o timeout", "read udp", "EAI_AGAIN", "emporary failure", "Try again"}) ||
            (name_exists && !mentions(match.line, {"no such host", "ENOTFOUND", "not known",
                                                   "does not resolve", "No address associated"})));
}

class call_rules {
public:
    call_rules(const json::value& pod, std::string_view container, bool is_failing,
               object_cache& cache)
        : pod_(pod), ns_(namespace_of(pod)), container_(container),
          field_(fmt::format("log[{}]", container)), is_failing_(is_failing), cache_(cache),
          configured_(addresses_of(pod, cache)) {}

    diagnosis judge(const log_digest& log) && {
        std::map<std::pair<std::string, std::string>, failed_call> calls;
        for (const log_match& match : log.failures) {
            if (!match.is_failed_call() || (is_failing_ && !match.is_recent()))
                continue;
            const failed_call one = call_in(match);
            const std::pair key(match.name, one.called.text());
            if (calls.size() < max_distinct_failures || calls.contains(key))
                ++calls.try_emplace(key, one).first->second.count;
        }
        for (const auto& [key, call] : calls)
            if (is_failing_ || call.count >= min_repeats)
                explain(call);
        return std::move(found_);
    }

private:
    failed_call call_in(const log_match& match) {
        address logged{match.host, 0, title_of(pod_), field_};
        // Go and Node give the address that the name resolved to.
        static const RE2 numeric(R"((\d+\.\d+\.\d+\.\d+):(\d{2,5})\b)");
        std::string ip;
        if (match.name != "unknown_host" &&
            RE2::PartialMatch(match.line, numeric, &ip, &logged.port))
            if (const json::value* service = service_with_ip(ip, ns_, cache_))
                logged.host = name_of(*service);

        for (const address& one : configured_) {
            const bool named = logged.host.empty() ? has_word(match.line, one.host)
                                                   : is_same_host(one.host, logged.host);
            if (named && (logged.port == 0 || is_one_of(one.port, {0, logged.port})))
                return {&match, 0, one, true};
        }
        if (logged.host.empty())
            return call_by_port(match, std::move(logged));
        return {&match, 0, std::move(logged)};
    }

    /// If the line has no host name, assume the only configured Service with that port.
    failed_call call_by_port(const log_match& match, address logged) {
        std::map<const json::value*, const address*> having;
        for (const address& one : configured_)
            if (const json::value* service = service_of(one);
                service && logged.port != 0 && has_service_port(*service, logged.port))
                having.emplace(service, &one);
        if (having.size() == 1 && !mentions(match.line, {"127.0.0.1"}))
            return {&match, 0, *having.begin()->second, true};
        for (const address& one : addresses_in("", match.line))
            if (service_of(one))
                return {&match, 0, {one.host, one.port, logged.object, logged.field}};
        return {&match, 0, std::move(logged)};
    }

    bool is_same_host(const std::string& left, const std::string& right) const {
        const auto service = service_named(left, ns_);
        return left == right || (service && service == service_named(right, ns_));
    }

    const json::value* service_of(const address& used) {
        return service_of_host(used.host, ns_, cache_);
    }

    void explain(const failed_call& call) {
        const log_match& match = *call.last;
        const observation line(title_of(pod_), fmt::format("{} (x{})", field_, call.count),
                               match.line);
        const bool recent = match.is_recent();
        if (match.is_database_refusal()) {
            if (recent)
                add(database_finding(pod_, container_, match, configured_services(), cache_), line);
            return;
        }
        const json::value* service = service_of(call.called);
        const auto named = service_named(call.called.host, ns_);
        if (match.name == "unknown_host" && named && bypasses_cluster_dns(pod_spec(pod_))) {
            if (recent)
                explain_lookup(service, line);
            return;
        }
        if (named)
            found_.used_addresses.insert(address_key(*named, service ? call.called.port : 0));
        // A healthy server also logs errors that others pass on to it, so check the address only if
        // it is in the pod's own configuration or the container is failing.
        diagnosis wrong = call.is_configured || is_failing_
                              ? diagnose_address(pod_, call.called, cache_)
                              : diagnosis();
        for (finding& found : wrong.findings)
            add(std::move(found), line);
        if (wrong.has_problems())
            return;
        if (recent && is_unanswered_lookup(match, service != nullptr) &&
            !bypasses_cluster_dns(pod_spec(pod_))) {
            const target cluster_dns{"Service", "kube-system", "kube-dns"};
            if (auto blocked = check_dns_policies(pod_, cache_)) {
                blocked->depends_on = {cluster_dns};
                return add(std::move(*blocked), line);
            }
            found_.depends_on.push_back(cluster_dns);
        }
        if (service && recent && match.name == "connection_timed_out")
            if (auto blocked = check_policies(pod_, *service, cache_))
                return add(std::move(*blocked), line);
        if (service && recent)
            found_.depends_on.push_back(target_of(*service));
        if (recent && !is_failing_)
            found_.unexplained.push_back(line);
    }

    /// A pod that asks another name server than the cluster's fails to resolve a Service's name.
    void explain_lookup(const json::value* service, const observation& line) {
        if (!service) {
            found_.unexplained.push_back(line);
            return;
        }
        finding found =
            pod_finding(pod_, cache_, cause::bad_address, "dns_misconfigured",
                        {observe(pod_, "spec.dnsPolicy"), observe(pod_, "spec.dnsConfig")});
        offer_dns_fix(found, pod_, cache_);
        add(std::move(found), line);
    }

    objects configured_services() {
        objects services;
        for (const address& one : configured_)
            if (const json::value* service = service_of(one))
                services.push_back(service);
        return services;
    }

    void add(finding found, const observation& line) {
        found.seen.insert(found.seen.begin(), line);
        found.harm = harm::degraded;
        found_.add(std::move(found));
    }

    const json::value& pod_;
    const std::string_view ns_;
    const std::string_view container_;
    const std::string field_;
    const bool is_failing_;
    object_cache& cache_;
    const std::vector<address> configured_;
    diagnosis found_;
};

} // namespace

diagnosis diagnose_calls(const json::value& pod, std::string_view container, const log_digest& log,
                         bool is_failing, object_cache& cache) {
    if (log.failures.empty())
        return {};
    return call_rules(pod, container, is_failing, cache).judge(log);
}

diagnosis with_calls(container& one, finding symptom, const reading<log_digest>& log) {
    diagnosis found = log ? diagnose_calls(one.pod, one.name, *log, true, one.cache) : diagnosis();
    symptom.is_symptom |= !found.findings.empty();
    symptom.depends_on = std::exchange(found.depends_on, {});
    if (symptom.cause != cause::app_crash && log && !log->failures.empty() &&
        log->failures.front().is_recent())
        symptom.seen.emplace_back(title_of(one.pod), fmt::format("log[{}]", one.name),
                                  log->failures.front().line);
    found.add(std::move(symptom));
    found.ruled_out = container_causes;
    return found;
}

} // namespace belay::kubernetes
