// Whether a Service's ports lead to ports of its pods.
#include "analyzers/rules.hpp"

#include "engine/fixes.hpp"

#include <boost/algorithm/string/erase.hpp>
#include <re2/re2.h>

namespace belay::kubernetes {
namespace {

std::string_view protocol_of(const json::value& port) {
    const std::string_view protocol = text_at(port, "protocol");
    return protocol.empty() ? "TCP" : protocol;
}

const json::value& target_port(const json::value& port) {
    return value_at(port, value_at(port, "targetPort").is_null() ? "port" : "targetPort");
}

/// Whether it is named for monitoring or administration, and so not for the program's own work.
bool is_auxiliary(const json::value& port) {
    return mentions(text_at(port, "name"), {"metrics", "health", "admin", "management", "debug"});
}

/// The ports that pods are known to serve.
class served_ports {
public:
    void add(const json::value& pod) {
        for (const json::value& spec : list_at(pod, "spec.containers"))
            all_declare &= !list_at(spec, "ports").empty();
        if (const json::array& specs = list_at(pod, "spec.containers"); !specs.empty())
            first_declares &= !list_at(specs.front(), "ports").empty();
        for (const char* list : {"spec.containers", "spec.initContainers"}) {
            for (const json::value& spec : list_at(pod, list)) {
                for (const json::value& port : list_at(spec, "ports"))
                    add_port(port);
                // A port that a probe reaches is open, declared or not.
                for (const char* path :
                     {"readinessProbe.httpGet.port", "readinessProbe.grpc.port",
                      "readinessProbe.tcpSocket.port", "livenessProbe.grpc.port",
                      "livenessProbe.httpGet.port", "livenessProbe.tcpSocket.port"}) {
                    const json::value& port = value_at(spec, path);
                    probed.insert(port_number(port, spec));
                    if (port.is_number() && !with_target(port, "TCP") && is_ready(pod))
                        add_port(json::object{{"containerPort", port}});
                }
            }
        }
    }

    /// In any protocol if that is empty.
    const json::value* with_target(const json::value& target, std::string_view protocol) const {
        const auto found = std::ranges::find_if(ports, [&](const json::value& port) {
            return value_at(port, target.is_string() ? "name" : "containerPort") == target &&
                   is_one_of(protocol, {"", protocol_of(port)});
        });
        return found == ports.end() ? nullptr : &*found;
    }

    bool serves(const json::value& service_port) const {
        return with_target(target_port(service_port), protocol_of(service_port)) != nullptr;
    }

    bool serves_any(const json::value& service) const {
        return std::ranges::any_of(list_at(service, "spec.ports"),
                                   [&](const json::value& port) { return serves(port); });
    }

    /// Many pods declare only the port of their metrics, and serve on others.
    bool has_port_like(const json::value& service_port) const {
        return is_auxiliary(service_port) || !std::ranges::all_of(ports, is_auxiliary);
    }

    json::array ports;
    std::set<std::int64_t> probed;
    bool all_declare = true;    ///< A container that declares none may listen on any.
    bool first_declares = true; ///< The first container is usually the application.

private:
    void add_port(const json::value& port) {
        if (std::ranges::find(ports, port) == ports.end())
            ports.push_back(port);
    }
};

/// Whether the text has the number, other than as the port of another host.
bool names_own_port(std::string text, std::int64_t port) {
    if (!has_word(text, std::to_string(port)))
        return false;
    for (const address& other : addresses_in("", text))
        boost::algorithm::ierase_all(text, other.text());
    return has_word(text, std::to_string(port));
}

bool is_configured_with(const json::value& pod, std::int64_t port, object_cache& cache) {
    for (const json::value& spec : list_at(pod, "spec.containers")) {
        for (const char* field : {"command", "args"})
            if (has_word(plain_text(value_at(spec, field)), std::to_string(port)))
                return true;
        for (const json::value& variable : list_at(spec, "env"))
            if (names_own_port(plain_text(value_at(variable, "value")), port))
                return true;
    }
    for (const std::string_view name : config_map_names(pod))
        if (const json::value* map = cache.find("ConfigMap", namespace_of(pod), name))
            for (const json::key_value_pair& entry : map_at(*map, "data"))
                if (names_own_port(plain_text(entry.value()), port))
                    return true;
    return false;
}

const reading<log_digest>& current_log(const json::value& pod, const json::value& spec,
                                       object_cache& cache) {
    return cache.log(pod, text_at(spec, "name"), object_cache::log_use::current);
}

/// True too if reading a log failed. On the host's network, any process may hold the port.
bool may_listen_on(const json::value& pod, std::int64_t port, object_cache& cache) {
    return true_at(pod, "spec.hostNetwork") || is_configured_with(pod, port, cache) ||
           std::ranges::any_of(list_at(pod, "spec.containers"), [&](const json::value& spec) {
               const auto& log = current_log(pod, spec, cache);
               return log ? log->says_it_listens_on(port) : was_refused_or_failed(log.error());
           });
}

/// For an undeclared port that is called wrong although a snapshot lacks the pod's log.
void note_missing_log(finding& wrong, const json::value& pod, object_cache& cache) {
    for (const json::value& spec : list_at(pod, "spec.containers")) {
        if (current_log(pod, spec, cache))
            continue;
        wrong.seen.emplace_back(
            title_of(pod), fmt::format("log[{}]", text_at(spec, "name")),
            "not available, so not checked for a port that is open but undeclared");
        wrong.detail += "; no log was available to show whether they listen there undeclared";
        return;
    }
}

/// A container port is TCP unless it says otherwise, so many UDP servers declare theirs as TCP.
/// A probe, a name or the port of a web server shows that one really is.
bool is_evidently_tcp(const json::value& service_port, const json::value& declared,
                      const served_ports& served) {
    const std::int64_t number = number_at(declared, "containerPort");
    const std::string names =
        fmt::format("{} {} {}", text_at(service_port, "name"), text_at(service_port, "appProtocol"),
                    text_at(declared, "name"));
    static const RE2 tcp_word(R"(\b(?:https?|http2|grpc|web|tcp)\b)");
    // DNS and HTTP/3 use both.
    return !is_one_of(number, {53, 443}) && !mentions(names, {"udp", "quic"}) &&
           (served.probed.contains(number) || is_one_of(number, {80, 8080}) ||
            RE2::PartialMatch(names, tcp_word));
}

/// A named port must be declared. A numbered one need not be, so calling it wrong takes more
/// evidence.
std::string_view fault_of(const json::value& service, const json::value& port,
                          const served_ports& served, const json::value& pod, object_cache& cache) {
    const json::value& target = target_port(port);
    if (served.serves(port))
        return {};
    if (const json::value* declared = served.with_target(target, "")) {
        if (!target.is_string() && protocol_of(*declared) == "TCP" &&
            !is_evidently_tcp(port, *declared, served))
            return {};
        // A server of both TCP and UDP often declares one.
        const bool has_twin =
            std::ranges::any_of(list_at(service, "spec.ports"), [&](const json::value& other) {
                return target_port(other) == target && served.serves(other);
            });
        return has_twin && !target.is_string() ? "" : "protocol_wrong";
    }
    const bool wrong =
        target.is_string() ||
        (served.all_declare && served.has_port_like(port) && !served.serves_any(service) &&
         !may_listen_on(pod, port_number(target, {}), cache) && !unread_config_map(pod, cache));
    return wrong ? "target_port_wrong" : "";
}

std::optional<fix> port_fix(const json::value& port, std::size_t index, std::string_view fault,
                            const served_ports& served) {
    const std::string pointer = fmt::format("/spec/ports/{}/", index);
    if (fault == "protocol_wrong") {
        const std::string_view protocol = protocol_of(*served.with_target(target_port(port), ""));
        return fix{fmt::format("Use {}, as the pods do.", protocol),
                   {{pointer + "protocol", json::value(protocol)}}};
    }
    const json::value* meant = served.with_target(value_at(port, "port"), protocol_of(port));
    if (!meant && value_at(port, "name").is_string())
        meant = served.with_target(value_at(port, "name"), protocol_of(port));
    if (!meant && served.ports.size() == 1 && served.has_port_like(port))
        meant = &served.ports.front();
    if (!meant)
        return std::nullopt;
    const std::int64_t number = number_at(*meant, "containerPort");
    return fix{fmt::format("Forward to port {}, which the pods serve.", number),
               {{pointer + "targetPort", number}}};
}

/// Pods of a second workload that the selector takes in, and that serve none of its ports.
evidence stray_pods(const json::value& service, const objects& pods) {
    for (const json::value* pod : pods) {
        served_ports own;
        own.add(*pod);
        if (own.all_declare && !own.serves_any(service) && is_ready(*pod))
            return {
                {title_of(*pod), "spec.containers[*].ports",
                 fmt::format("{}, yet {} selects it", plain_text(own.ports), title_of(service))}};
    }
    return {};
}

/// For a Service whose ports all miss the declared ones, if that proves no fault.
diagnosis doubt_ports(const json::value& service, const json::value& pod, object_cache& cache) {
    const observation doubt(title_of(service), "spec.ports", "lead to no declared port");
    const json::value& target = target_port(list_at(service, "spec.ports").front());
    const auto unread = unread_config_map(pod, cache);
    if (unread && !may_listen_on(pod, port_number(target, {}), cache))
        return diagnosis::inconclusive({doubt, *unread});
    return {.gaps = {doubt}};
}

} // namespace

diagnosis diagnose_ports(const json::value& service, const objects& pods, object_cache& cache) {
    // The pods of one controller are alike.
    std::map<std::pair<std::string_view, bool>, const json::value*> by_controller;
    for (const json::value* pod : pods) {
        const std::string_view owner = text_at(controller_of(*pod), "name");
        by_controller.emplace(std::pair(owner.empty() ? name_of(*pod) : owner, is_ready(*pod)),
                              pod);
    }
    objects samples;
    served_ports served;
    for (const auto& [owner, pod] : by_controller) {
        samples.push_back(pod);
        served.add(*pod);
    }
    const auto ready =
        std::ranges::find_if(samples, [](const json::value* one) { return is_ready(*one); });
    const json::value& pod = ready == samples.end() ? *samples.front() : **ready;
    diagnosis found{.ruled_out = {cause::port_mismatch}};
    const json::array& ports = list_at(service, "spec.ports");
    for (std::size_t index = 0; index < ports.size(); ++index) {
        const json::value& port = ports[index];
        if (served.serves(port))
            continue;
        found.ruled_out = {};
        const std::string_view fault = fault_of(service, port, served, pod, cache);
        // Pods that were not read may have the port.
        if (fault.empty() || !cache.list("Pod", namespace_of(service)).is_complete())
            continue;
        finding wrong = make_finding(
            service, cause::port_mismatch, fault,
            {{title_of(service), fmt::format("spec.ports[{}]", number_at(port, "port")),
              plain_text(port)},
             {title_of(pod), "spec.containers[*].ports", plain_text(served.ports)}});
        wrong.detail = fmt::format("{}/{}", plain_text(target_port(port)), protocol_of(port));
        if (fault == "target_port_wrong" && !target_port(port).is_string())
            note_missing_log(wrong, pod, cache);
        // Charts list ports for features that are off. Clients do not connect through a headless
        // Service's ports at all.
        const bool in_use =
            !served.serves_any(service) && text_at(service, "spec.clusterIP") != "None";
        wrong.harm = in_use ? harm::outage : harm::latent;
        if (!in_use)
            wrong.address = address_key(target_of(service), number_at(port, "port"));
        wrong.affects.push_back(target_of(cache.top_owner(pod)));
        if (const auto proposed = port_fix(port, index, fault, served); proposed && in_use)
            offer_fix(wrong, service, *proposed, [&](const json::value& changed) {
                return !fault_of(changed, list_at(changed, "spec.ports")[index], served, pod, cache)
                            .empty();
            });
        found.add(std::move(wrong));
    }
    if (found.findings.empty() && !ports.empty() && served.first_declares &&
        !served.serves_any(service))
        found.merge(doubt_ports(service, pod, cache));
    else if (samples.size() > 1 && served.serves_any(service))
        found.unexplained = stray_pods(service, samples);
    return found;
}

} // namespace belay::kubernetes
