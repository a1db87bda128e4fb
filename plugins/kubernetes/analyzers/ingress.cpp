#include "analyzers/rules.hpp"

#include "engine/fixes.hpp"

namespace belay::kubernetes {
namespace {

struct ingress_backend {
    std::string pointer;
    std::string_view path;
    const json::value* service; ///< Its `name` and `port`.
};

std::vector<ingress_backend> backends_of(const json::value& ingress) {
    std::vector<ingress_backend> backends{
        {"/spec/defaultBackend/service", "", &value_at(ingress, "spec.defaultBackend.service")}};
    const json::array& rules = list_at(ingress, "spec.rules");
    for (std::size_t rule = 0; rule < rules.size(); ++rule) {
        const json::array& paths = list_at(rules[rule], "http.paths");
        for (std::size_t path = 0; path < paths.size(); ++path)
            backends.push_back(
                {fmt::format("/spec/rules/{}/http/paths/{}/backend/service", rule, path),
                 text_at(paths[path], "path"), &value_at(paths[path], "backend.service")});
    }
    // With this name, AWS's controller takes the action from an annotation.
    std::erase_if(backends, [](const ingress_backend& one) {
        return !one.service->is_object() || text_at(*one.service, "port.name") == "use-annotation";
    });
    return backends;
}

/// The number of the Service's port that the backend names, or 0 if it has no such port.
std::int64_t backend_port(const json::value& service, const json::value& backend) {
    const std::int64_t number = number_at(backend, "port.number");
    if (number != 0)
        return has_service_port(service, number) ? number : 0;
    return number_at(
        item_with(list_at(service, "spec.ports"), "name", text_at(backend, "port.name")), "port");
}

bool lacks_port(const json::value& service, const json::value& backend) {
    return text_at(service, "spec.type") != "ExternalName" && backend_port(service, backend) == 0;
}

/// The API requires a backend, so such an Ingress often names one that does not exist.
bool only_redirects(const json::value& ingress) {
    const json::object& notes = map_at(ingress, "metadata.annotations");
    return notes.contains("nginx.ingress.kubernetes.io/permanent-redirect") ||
           notes.contains("nginx.ingress.kubernetes.io/temporal-redirect");
}

finding wrong_port(const json::value& ingress, const ingress_backend& backend,
                   const json::value& service, const observation& written, object_cache& cache) {
    finding found = make_finding(ingress, cause::bad_address, "unknown_service_port",
                                 {written, observe(service, "spec.ports")});
    add_backend_victims(found, service, cache);
    if (const json::array& ports = list_at(service, "spec.ports"); ports.size() == 1) {
        const std::int64_t number = number_at(ports[0], "port");
        offer_fix(found, ingress,
                  {fmt::format("Use port {}, the only one of {}.", number, title_of(service)),
                   {{backend.pointer + "/port", json::object{{"number", number}}}}},
                  [&](const json::value& changed) {
                      return lacks_port(service, changed.at_pointer(backend.pointer));
                  });
    }
    return found;
}

} // namespace

diagnosis analyze_ingress(const json::value& ingress, object_cache& cache) {
    const std::string_view ns = namespace_of(ingress);
    const std::vector<ingress_backend> backends = backends_of(ingress);
    diagnosis found{.ruled_out = backends.empty() ? cause_set() : cause_set{cause::bad_address},
                    .looks_healthy = !backends.empty() &&
                                     !list_at(ingress, "status.loadBalancer.ingress").empty()};
    std::vector<route> routes;
    for (const ingress_backend& backend : backends) {
        const std::string name(text_at(*backend.service, "name"));
        const observation written(title_of(ingress), fmt::format("backend of \"{}\"", backend.path),
                                  plain_text(*backend.service));
        routes.push_back({std::string(backend.path), name});
        const json::value* service = cache.find("Service", ns, name);
        std::optional<finding> wrong;
        if (service && lacks_port(*service, *backend.service)) {
            wrong = wrong_port(ingress, backend, *service, written, cache);
        } else if (service) {
            found.looks_healthy &= diagnose(*service, cache).is_healthy();
            found.depends_on.push_back(target_of(*service));
            found.used_addresses.insert(
                address_key(target_of(*service), backend_port(*service, *backend.service)));
        } else if (cache.is_absent("Service", ns, name)) {
            wrong = make_finding(ingress, cause::bad_address, "unknown_service",
                                 {written, {"Service/" + name, "metadata.name", "does not exist"}});
        } else {
            found.ruled_out = {};
            found.gaps.emplace_back("Service/" + name, "object", "not read");
        }
        if (wrong) {
            wrong->detail = name;
            wrong->harm = only_redirects(ingress) ? harm::none : harm::outage;
            found.add(std::move(*wrong));
        }
    }
    if (auto crossed = check_routes(ingress, routes, {title_of(ingress), "spec.rules", ""}, cache))
        found.add(std::move(*crossed));
    return found;
}

} // namespace belay::kubernetes
