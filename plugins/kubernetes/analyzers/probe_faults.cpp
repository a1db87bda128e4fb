// Whether a failing probe is misconfigured: in its port, protocol, path or timing.
#include "analyzers/rules.hpp"

#include "engine/fixes.hpp"

namespace belay::kubernetes {
namespace {

constexpr std::array probe_fields{"readinessProbe", "livenessProbe", "startupProbe"};

/// Empty for a command.
std::string handler_of(const json::value& probe) {
    for (const char* handler : {"httpGet", "grpc", "tcpSocket"})
        if (value_at(probe, handler).is_object())
            return handler;
    return {};
}

/// The handler, with the scheme of an `httpGet` that has TLS.
std::string protocol_of_probe(const json::value& probe) {
    return text_at(probe, "httpGet.scheme") == "HTTPS" ? "HTTPS" : handler_of(probe);
}

const json::value& port_field(const json::value& probe) {
    return value_at(probe, handler_of(probe) + ".port");
}

/// One failing probe of one container.
class probe_rules {
public:
    probe_rules(container& one, std::string field, const event* failure,
                const reading<log_digest>& log)
        : one_(one), field_(std::move(field)), failure_(failure), log_(log),
          workload_(one.cache.top_owner(one.pod)), probe_(value_at(one.spec, field_)) {
        // Every probe gets "connection refused" between two runs, so prefer an earlier event that
        // shows a protocol mismatch.
        const event* mismatch = last_event(one.events(), [&](const event& other) {
            return other.message.starts_with(probe_title(field_)) && one.is_own(other) &&
                   speaks_wrong_protocol(other);
        });
        if (mismatch)
            failure_ = mismatch;
    }

    finding conclude(evidence seen) {
        if (failure_)
            seen.insert(seen.begin(), observe(*failure_));
        const cause which = field_ == "readinessProbe" ? cause::readiness_probe_failing
                                                       : cause::liveness_probe_failing;
        seen.push_back(one_.spec_field(field_));
        const std::string_view name = subcause();
        if (name == "probe_wrong_port" || (name.empty() && reports({"connection refused"})))
            seen.push_back(one_.spec_field("ports"));
        finding found = one_.found(which, name, std::move(seen));
        if (name == "probe_wrong_port")
            offer_port_fix(found);
        else if (name == "probe_wrong_protocol")
            offer_protocol_fix(found);
        return found;
    }

private:
    bool reports(std::initializer_list<std::string_view> words) const {
        return failure_ && mentions(failure_->message, words);
    }

    std::string_view subcause() {
        if (failure_ && speaks_wrong_protocol(*failure_))
            return "probe_wrong_protocol";
        if (reports({"statuscode: 404"}))
            return "probe_wrong_path";
        if (reports({"statuscode: 5", "NOT_SERVING"}))
            return "reports_unhealthy";
        const bool unanswered =
            reports({"connection refused", "failed to connect", "i/o timeout", "strconv.Atoi"});
        const bool slow = reports({"awaiting headers", "did not complete within", "timed out"});
        if (unanswered && has_wrong_port(one_.spec))
            return "probe_wrong_port";
        if ((unanswered || (slow && has_short_window())) && comes_too_early())
            return "probe_too_early";
        return slow ? "probe_timed_out" : "";
    }

    /// The field of the container's other probe, if that goes to this port in another protocol.
    std::optional<std::string> other_protocol() const {
        std::string other = field_ == "readinessProbe" ? "livenessProbe" : "readinessProbe";
        const json::value& probe = value_at(one_.spec, other);
        if (handler_of(probe).empty() || port_of(probe) != port_of(probe_) ||
            protocol_of_probe(probe) == protocol_of_probe(probe_))
            return std::nullopt;
        return other;
    }

    /// A probe that passes still fails a few times while the program starts.
    bool passes(const std::string& other, const event& own_failure) {
        if (other == "readinessProbe" && one_.is_ready())
            return true;
        const event* failed = one_.own_event("Unhealthy", {probe_title(other)});
        return one_.has_all_events() &&
               (!failed || 2 * failed->count <= own_failure.count ||
                (other == "livenessProbe" &&
                 failed->time < time_at(one_.status, "state.running.startedAt")));
    }

    bool speaks_wrong_protocol(const event& failed) {
        if (mentions(failed.message, {"malformed HTTP", "HTTP response to HTTPS client",
                                      "does not look like a TLS handshake",
                                      "does not implement the grpc health protocol"}))
            return true;
        const auto other = other_protocol();
        if (!other)
            return false;
        const std::string spoken = protocol_of_probe(value_at(one_.spec, *other));
        // Servers of HTTP/2 or TLS answer plain HTTP/1.1 with one of these.
        if (mentions(failed.message, {"statuscode: 400", "statuscode: 415", "statuscode: 505"}))
            return is_one_of(spoken, {"grpc", "HTTPS"});
        // Other servers close the connection on a protocol that they do not understand.
        const bool hung_up =
            mentions(failed.message, {": EOF", "unexpected EOF", "connection reset by peer"});
        const bool no_grpc =
            spoken != "tcpSocket" && mentions(failed.message, {"failed to connect service"});
        return (hung_up || no_grpc) && passes(*other, failed);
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
        if (std::ranges::any_of(list_at(one_.pod, "spec.containers"), declares) || !log_ ||
            log_->says_it_listens_on(port))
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

    /// A service mesh sends probes through its proxy, on a port of its own. Without the pod's
    /// template, any sidecar may be such a proxy.
    bool is_rewritten() const {
        const json::value* owner = one_.cache.owner_of(one_.pod);
        if (!owner)
            return list_at(one_.pod, "spec.containers").size() +
                           list_at(one_.pod, "spec.initContainers").size() >
                       1 &&
                   controller_of(one_.pod).is_object();
        const json::value& own =
            item_with(list_at(pod_spec(*owner), "containers"), "name", one_.name);
        const json::value& written = port_field(value_at(own, field_));
        return !written.is_null() && written != port_field(probe_);
    }

    /// Whether the probe allows less time than most programs need to start.
    bool has_short_window() const { return probe_window(probe_) < 10s; }

    /// Whether the probe killed the container at the earliest possible time, and that time is
    /// short. Unless the probe's window is very short, an error in the log is the likelier reason.
    bool comes_too_early() const {
        if (field_ == "readinessProbe" || (field_ == "livenessProbe" && one_.has("startupProbe")) ||
            !declares_port(one_.spec, port_of(probe_)) ||
            (!has_short_window() && (!log_ || !log_->failures.empty())))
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

    /// Offers the fix only if the workload's template still has the failing probe.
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
        if (reports({"HTTP response to HTTPS client"}))
            return offer(found, fmt::format("Let the {} use plain HTTP.", field_),
                         {{"httpGet/scheme", "HTTP"}}, is_unchanged);
        const auto other = other_protocol();
        if (!other || !passes(*other, *failure_))
            return;
        const json::value& passing = value_at(one_.spec, *other);
        const std::string right = handler_of(passing);
        std::vector<field_change> changes{{right, value_at(passing, right)}};
        if (right != handler)
            changes.insert(changes.begin(), field_change{handler, nullptr});
        offer(found,
              fmt::format("Let the {} use {}, as the probe that passes does.", field_,
                          protocol_of_probe(passing)),
              changes, is_unchanged);
    }

    container& one_;
    const std::string field_;
    const event* failure_;
    const reading<log_digest>& log_;
    const json::value& workload_;
    const json::value& probe_;
};

} // namespace

finding probe_finding(container& one, const std::string& field, const event* failure,
                      const reading<log_digest>& log, evidence seen) {
    return probe_rules(one, field, failure, log).conclude(std::move(seen));
}

} // namespace belay::kubernetes
