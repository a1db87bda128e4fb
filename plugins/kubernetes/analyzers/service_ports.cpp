// Whether a Service's ports lead to ports of its pods.
#include "analyzers/rules.hpp"

#include "engine/fixes.hpp"

namespace belay::kubernetes {
namespace {

std::string_view protocol_of(const json::value& port) {
    const std::string_view protocol = text_at(port, "protocol");
    return protocol.empty() ? "TCP" : protocol;
}

const json::value& target_port(const json::value& port) {
    return value_at(port, value_at(port, "targetPort").is_null() ? "port" : "targetPort");
}

/// The ports that pods are known to serve.
class served_ports {
public:
    void add(const json::value& pod) {
        for (const json::value& spec : list_at(pod, "spec.containers"))
            all_declare &= !list_at(spec, "ports").empty();
        for (const char* list : {"spec.containers", "spec.initContainers"}) {
            for (const json::value& spec : list_at(pod, list)) {
                for (const json::value& port : list_at(spec, "ports"))
                    add_port(port);
                // A port that a probe reaches is open, declared or not.
                for (const char* path :
                     {"readinessProbe.httpGet.port", "readinessProbe.grpc.port",
                      "readinessProbe.tcpSocket.port", "livenessProbe.grpc.port",
                      "livenessProbe.httpGet.port", "livenessProbe.tcpSocket.port"})
                    if (const json::value& port = value_at(spec, path);
                        port.is_number() && !with_target(port, "TCP") && is_ready(pod))
                        add_port(json::object{{"containerPort", port}});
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

    json::array ports;
    bool all_declare = true; ///< A container that declares none may listen on any.

private:
    void add_port(const json::value& port) {
        if (std::ranges::find(ports, port) == ports.end())
            ports.push_back(port);
    }
};

/// True too if a log that might say so could not be read.
bool may_listen_on(const json::value& pod, std::int64_t port, object_cache& cache) {
    return std::ranges::any_of(list_at(pod, "spec.containers"), [&](const json::value& spec) {
        const std::string number = std::to_string(port);
        const auto& log = cache.log(pod, text_at(spec, "name"), object_cache::log_use::current);
        return (log ? log->says_it_listens_on(port) : was_refused_or_failed(log.error())) ||
               has_word(plain_text(value_at(spec, "args")), number) ||
               has_word(plain_text(value_at(spec, "command")), number);
    });
}

/// A named port must be declared. A numbered one need not be, so calling it wrong takes more
/// evidence.
std::string_view fault_of(const json::value& service, const json::value& port,
                          const served_ports& served, const json::value& pod, object_cache& cache) {
    const json::value& target = target_port(port);
    if (served.serves(port))
        return {};
    if (served.with_target(target, "")) {
        // A server of both TCP and UDP often declares one.
        const bool has_twin =
            std::ranges::any_of(list_at(service, "spec.ports"), [&](const json::value& other) {
                return target_port(other) == target && served.serves(other);
            });
        return has_twin && !target.is_string() ? "" : "protocol_wrong";
    }
    const bool wrong = target.is_string() || (served.all_declare && !served.serves_any(service) &&
                                              !may_listen_on(pod, port_number(target, {}), cache));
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
    if (!meant && served.ports.size() == 1)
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
    const json::value& pod = *samples.front();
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
    if (found.findings.empty() && !ports.empty() && served.all_declare &&
        !served.serves_any(service))
        found.gaps.emplace_back(title_of(service), "spec.ports", "lead to no declared port");
    else if (samples.size() > 1 && served.serves_any(service))
        found.unexplained = stray_pods(service, samples);
    return found;
}

} // namespace belay::kubernetes
