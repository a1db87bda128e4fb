// Probes that fail, and whether the probe or the program is at fault.
#include "analyzers/rules.hpp"

#include "engine/fixes.hpp"

namespace belay::kubernetes {
namespace {

using log_use = object_cache::log_use;

constexpr std::array probe_fields{"readinessProbe", "livenessProbe", "startupProbe"};

/// Empty for a command.
std::string handler_of(const json::value& probe) {
    for (const char* handler : {"httpGet", "grpc", "tcpSocket"})
        if (value_at(probe, handler).is_object())
            return handler;
    return {};
}

const json::value& port_field(const json::value& probe) {
    return value_at(probe, handler_of(probe) + ".port");
}

bool declares_port(const json::value& container_spec, std::int64_t port) {
    return std::ranges::any_of(list_at(container_spec, "ports"), [&](const json::value& own) {
        return number_at(own, "containerPort") == port;
    });
}

/// One failing probe of one container.
class probe_rules {
public:
    probe_rules(container& one, std::string field, const event* failure,
                const reading<log_digest>& log)
        : one_(one), field_(std::move(field)), message_(failure ? failure->message : ""), log_(log),
          workload_(one.cache.top_owner(one.pod)), probe_(value_at(one.spec, field_)) {}

    finding conclude(cause which, evidence seen) {
        seen.push_back(one_.spec_field(field_));
        const std::string_view name = subcause();
        if (name == "probe_wrong_port")
            seen.push_back(one_.spec_field("ports"));
        finding found = one_.found(which, name, std::move(seen));
        if (name == "probe_wrong_port")
            offer_port_fix(found);
        else if (name == "probe_wrong_protocol")
            offer_protocol_fix(found);
        return found;
    }

private:
    std::string_view subcause() {
        if (speaks_wrong_protocol())
            return "probe_wrong_protocol";
        if (mentions(message_, {"statuscode: 404"}))
            return "probe_wrong_path";
        if (mentions(message_, {"statuscode: 5", "NOT_SERVING"}))
            return "reports_unhealthy";
        const bool unanswered = mentions(
            message_, {"connection refused", "failed to connect", "i/o timeout", "strconv.Atoi"});
        if (unanswered && has_wrong_port(one_.spec))
            return "probe_wrong_port";
        if (unanswered && comes_too_early())
            return "probe_too_early";
        if (mentions(message_, {"awaiting headers", "did not complete within", "timed out"}))
            return "probe_timed_out";
        return {};
    }

    /// Another probe of the container that connects to a port and is not known to fail.
    const json::value* passing_probe() {
        const auto started = time_at(one_.status, "state.running.startedAt");
        for (const std::string other : {"readinessProbe", "livenessProbe"}) {
            const json::value& probe = value_at(one_.spec, other);
            if (other == field_ || handler_of(probe).empty())
                continue;
            const bool readiness = other == "readinessProbe";
            const event* failed =
                one_.own_event("Unhealthy", {readiness ? "Readiness probe" : "Liveness probe"});
            if (!failed || (readiness ? one_.is_ready() : failed->time < started))
                return &probe;
        }
        return nullptr;
    }

    bool speaks_wrong_protocol() {
        if (mentions(message_, {"malformed HTTP", "HTTP response to HTTPS client",
                                "does not look like a TLS handshake",
                                "does not implement the grpc health protocol"}))
            return true;
        // Some servers only hang up on what they do not understand.
        const json::value* other = passing_probe();
        if (!other || port_of(*other) != port_of(probe_) ||
            handler_of(*other) == handler_of(probe_))
            return false;
        return mentions(message_, {": EOF", "connection reset by peer"}) ||
               (handler_of(*other) == "httpGet" &&
                mentions(message_, {"failed to connect service"}));
    }

    std::int64_t port_of(const json::value& probe) const {
        return port_number(port_field(probe), one_.spec);
    }

    /// A port need not be declared, so something else must show where the program listens.
    bool has_wrong_port(const json::value& spec) const {
        const json::value& probe = value_at(spec, field_);
        if (handler_of(probe).empty() || is_rewritten())
            return false;
        const std::int64_t port = port_number(port_field(probe), spec);
        if (port == 0)
            return true;
        const auto declares = [&](const json::value& other) { return declares_port(other, port); };
        if (std::ranges::any_of(list_at(one_.pod, "spec.containers"), declares) ||
            (log_ ? log_->says_it_listens_on(port) : was_refused_or_failed(log_.error())))
            return false;
        const std::int64_t right = served_port();
        return right != 0 && right != port;
    }

    /// A declared port that another probe uses or that the log announces, or else the only one,
    /// once the program has had the time to open it.
    std::int64_t served_port() const {
        const json::array& ports = list_at(one_.spec, "ports");
        bool shared = false;
        for (const char* other : probe_fields) {
            const std::int64_t port = other == field_ ? 0 : port_of(value_at(one_.spec, other));
            if (port != 0 && declares_port(one_.spec, port))
                return port;
            shared |= port == port_of(probe_);
        }
        for (const json::value& port : ports)
            if (log_ && log_->says_it_listens_on(number_at(port, "containerPort")))
                return number_at(port, "containerPort");
        const bool settled = one_.is_ready() || one_.uptime() > 5min;
        return ports.size() == 1 && settled && !shared ? number_at(ports[0], "containerPort") : 0;
    }

    /// A service mesh sends probes through its proxy, on a port of its own.
    bool is_rewritten() const {
        const json::value* owner = one_.cache.owner_of(one_.pod);
        const json::value& own = item_with(
            list_at(pod_spec(owner ? *owner : one_.pod), "containers"), "name", one_.name);
        const json::value& written = port_field(value_at(own, field_));
        return !written.is_null() && written != port_field(probe_);
    }

    /// It was killed at the first chance, with no error of its own, and that chance comes soon.
    bool comes_too_early() const {
        if (field_ == "readinessProbe" || (field_ == "livenessProbe" && one_.has("startupProbe")) ||
            !declares_port(one_.spec, port_of(probe_)) || (log_ && !log_->failures.empty()))
            return false;
        const std::chrono::seconds window = probe_window(probe_);
        const std::chrono::seconds slack(
            number_at(probe_, "periodSeconds", 10) +
            number_at(one_.pod, "spec.terminationGracePeriodSeconds", 30));
        const auto lasted = one_.run_time(one_.has_run() ? previous_run : current_run);
        const std::chrono::seconds expected_start(
            number_at(one_.spec, "readinessProbe.initialDelaySeconds"));
        return lasted && *lasted <= window + slack + 5s &&
               (window < 20s || window < expected_start);
    }

    /// Only if the workload's template still has the probe that fails.
    void offer(finding& found, std::string description, const std::vector<field_change>& changes,
               const std::function<bool(const json::value& spec)>& holds) const {
        const auto pointer = container_pointer(workload_, one_.name);
        if (!pointer)
            return;
        fix proposed{std::move(description), changes};
        for (field_change& change : proposed.changes)
            change.pointer.insert(0, fmt::format("{}/{}/", *pointer, field_));
        offer_fix(found, workload_, proposed,
                  [&](const json::value& changed) { return holds(changed.at_pointer(*pointer)); });
    }

    void offer_port_fix(finding& found) const {
        const std::int64_t port = served_port();
        if (port != 0)
            offer(found, fmt::format("Point the {} at port {}.", field_, port),
                  {{handler_of(probe_) + "/port", port}},
                  [&](const json::value& spec) { return has_wrong_port(spec); });
    }

    void offer_protocol_fix(finding& found) {
        const std::string handler = handler_of(probe_);
        const auto is_unchanged = [&](const json::value& spec) {
            return value_at(value_at(spec, field_), handler) == value_at(probe_, handler);
        };
        if (mentions(message_, {"HTTP response to HTTPS client"}))
            return offer(found, fmt::format("Let the {} use plain HTTP.", field_),
                         {{"httpGet/scheme", "HTTP"}}, is_unchanged);
        const json::value* other = passing_probe();
        if (!other || port_of(*other) != port_of(probe_) || handler_of(*other) == handler)
            return;
        const std::string right = handler_of(*other);
        offer(found,
              fmt::format("Let the {} use {}, as the probe that passes does.", field_, right),
              {{handler, nullptr}, {right, value_at(*other, right)}}, is_unchanged);
    }

    container& one_;
    const std::string field_;
    const std::string message_;
    const reading<log_digest>& log_;
    const json::value& workload_;
    const json::value& probe_;
};

/// A probe that is wrong in itself needs no other cause. Otherwise the log may show one.
diagnosis diagnose_probe(container& one, finding found, const reading<log_digest>& log) {
    if (found.subcause.starts_with("probe_wrong") || found.subcause == "probe_too_early")
        return diagnosis::of(std::move(found), container_causes);
    return with_calls(one, std::move(found), log);
}

} // namespace

std::int64_t port_number(const json::value& port, const json::value& container_spec) {
    if (!port.is_string())
        return port.is_int64() ? port.get_int64() : 0;
    return number_at(item_with(list_at(container_spec, "ports"), "name", port.get_string()),
                     "containerPort", std::strtoll(port.get_string().c_str(), nullptr, 10));
}

const event* probe_kill(container& one, const std::string& run) {
    const auto started = time_at(one.status, run + ".startedAt");
    const bool stopped =
        one.was_signalled(run) || (one.exit_code(run) == 0 && one.outlived_probe(run));
    if (const event* kill =
            one.own_event("Killing", {"failed liveness probe", "failed startup probe"})) {
        // The kubelet rations a pod's events, so in a long loop the last one is of an earlier run.
        if (kill->time > started || (stopped && kill->time + 1h > started))
            return kill;
    }
    // A probe also fails when the program is dying by itself, so this alone needs a sign that it
    // was stopped.
    const event* failed =
        one.own_event("Unhealthy", {"Liveness probe failed", "Startup probe failed"});
    return failed && failed->time >= started && stopped && one.outlived_probe(run) ? failed
                                                                                   : nullptr;
}

diagnosis diagnose_probe_kill(container& one, const event& kill, evidence seen) {
    const bool startup = mentions(kill.message, {"tartup probe"});
    const event* why = one.own_event("Unhealthy", {startup ? "Startup probe" : "Liveness probe"});
    if (why && why != &kill)
        seen.insert(seen.begin(), observe(kill));
    seen.insert(seen.begin(), observe(why ? *why : kill));
    const auto& log =
        one.cache.log(one.pod, one.name, one.has_run() ? log_use::previous : log_use::current);
    // A log that the runtime has removed says nothing against the probe.
    const auto& held = log ? log : one.cache.log(one.pod, one.name, log_use::current);
    probe_rules rules(one, startup ? "startupProbe" : "livenessProbe", why, held);
    return diagnose_probe(one, rules.conclude(cause::liveness_probe_failing, std::move(seen)),
                          held);
}

diagnosis diagnose_unready(container& one) {
    const event* failed = one.own_event("Unhealthy", {"Readiness probe"});
    if (failed && failed->time < time_at(one.status, "state.running.startedAt"))
        failed = nullptr;
    evidence seen{failed ? observe(*failed) : one.status_field("state.running.startedAt"),
                  one.status_field("ready")};
    // Events expire, but a probe that had passed in all this time would have made it ready.
    const std::chrono::seconds delay(number_at(one.spec, "readinessProbe.initialDelaySeconds"));
    if (!failed && !(one.events() && one.uptime() > delay + 5min)) {
        diagnosis open = diagnosis::inconclusive(
            std::move(seen), container_causes - cause_set{cause::readiness_probe_failing});
        if (!one.events())
            open.gaps.push_back(one.unread_events());
        return open;
    }
    const auto& log = one.cache.log(one.pod, one.name, log_use::current);
    probe_rules rules(one, "readinessProbe", failed, log);
    return diagnose_probe(one, rules.conclude(cause::readiness_probe_failing, std::move(seen)),
                          log);
}

} // namespace belay::kubernetes
