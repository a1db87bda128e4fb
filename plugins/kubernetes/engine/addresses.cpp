#include "engine/addresses.hpp"

#include "support/text/ascii.hpp"
#include "support/text/text.hpp"

#include <re2/re2.h>

#include <cctype>

namespace belay::kubernetes {
namespace {

constexpr std::size_t max_addresses = 200;

/// Collects the addresses of one pod.
class address_reader {
public:
    address_reader(const json::value& pod, object_cache& cache) : pod_(pod), cache_(cache) {}

    std::vector<address> read() && {
        for (const char* list : {"initContainers", "containers"})
            for (const json::value& spec : list_at(pod_spec(pod_), list))
                read_container(list, spec);
        for (const json::value* map : mounted_config_maps(pod_, cache_))
            for (const json::key_value_pair& file : map_at(*map, "data"))
                read_key(*map, file.key(), "");
        return std::move(found_);
    }

private:
    void read_container(std::string_view list, const json::value& spec) {
        const std::string name(text_at(spec, "name"));
        for (const json::value& variable : list_at(spec, "env")) {
            const std::string key(text_at(variable, "name"));
            for (address& one : addresses_in(key, text_at(variable, "value"))) {
                one.container = name;
                one.variable = key;
                add(std::move(one), pod_, fmt::format("spec.{}[{}].env[{}]", list, name, key));
            }
            const json::value& reference = value_at(variable, "valueFrom.configMapKeyRef");
            if (const json::value* map = config_map(reference))
                read_key(*map, text_at(reference, "key"), key);
        }
        for (const json::value& source : list_at(spec, "envFrom"))
            if (const json::value* map = config_map(value_at(source, "configMapRef")))
                for (const json::key_value_pair& entry : map_at(*map, "data"))
                    read_key(*map, entry.key(), entry.key());
        for (const char* field : {"command", "args"})
            for (const json::value& word : list_at(spec, field))
                for (address& one : addresses_in("", plain_text(word)))
                    add(std::move(one), pod_, fmt::format("spec.{}[{}].{}", list, name, field));
    }

    const json::value* config_map(const json::value& reference) {
        const std::string_view name = text_at(reference, "name");
        return name.empty() ? nullptr : cache_.find("ConfigMap", namespace_of(pod_), name);
    }

    void read_key(const json::value& map, std::string_view key, std::string_view variable) {
        // Many workloads may share one large ConfigMap.
        const auto& parsed = cache_.memoize(
            fmt::format("addresses {}/{}/{}/{}", namespace_of(map), name_of(map), key, variable),
            [&] { return addresses_in(variable, text_field(map_at(map, "data"), key)); });
        for (const address& one : parsed)
            add(one, map, fmt::format("data[{}]", key));
    }

    void add(address one, const json::value& object, std::string field) {
        one.object = title_of(object);
        one.field = std::move(field);
        if (found_.size() < max_addresses)
            found_.push_back(std::move(one));
    }

    const json::value& pod_;
    object_cache& cache_;
    std::vector<address> found_;
};

std::string letters_and_digits(std::string_view text) {
    std::string kept = support::lower_case(text);
    std::erase_if(kept, [](unsigned char letter) { return !std::isalnum(letter); });
    return kept;
}

} // namespace

std::string address::text() const {
    return port == 0 ? host : fmt::format("{}:{}", host, port);
}

std::vector<address> addresses_in(std::string_view variable, std::string_view text) {
    static const RE2 names_address(
        "(?i)(?:^|[_.-])(?:host(?:name)?|addr(?:ess)?|server|endpoint|ur[il]|broker)e?s?$");
    static const RE2 names_host("(?i)(?:^|[_.-])(?:(?:pg|db)?host(?:name)?|addr(?:ess)?)$");
    static const RE2 next(R"((://(?:[^\s/]*@)?|^|[\s,="'(])([a-z][a-z0-9.-]*[a-z0-9]))"
                          R"((?::(\d{2,5})\b)?([\w$@{]?))");
    std::vector<address> found;
    const std::string name(variable);
    re2::StringPiece rest(text.data(), text.size());
    std::string before, host, port, after;
    while (found.size() < max_addresses &&
           RE2::FindAndConsume(&rest, next, &before, &host, &port, &after)) {
        const bool in_url = before.starts_with("://");
        const bool is_whole = host == text && RE2::PartialMatch(name, names_host);
        const bool is_domain =
            host == text && mentions(host, {"."}) && RE2::PartialMatch(name, names_address);
        if (!after.empty() || is_one_of(host, {"localhost", "true", "false", "none"}) ||
            (!in_url && port.empty() && !is_whole && !is_domain))
            continue;
        found.push_back({.host = host,
                         .port = port.empty() ? 0 : std::stoi(port),
                         .is_certain = RE2::PartialMatch(name, names_address) &&
                                       (!port.empty() || is_whole || text.starts_with("http"))});
    }
    return found;
}

std::vector<address> addresses_of(const json::value& pod, object_cache& cache) {
    return address_reader(pod, cache).read();
}

objects mounted_config_maps(const json::value& pod, object_cache& cache) {
    objects maps;
    for (const json::value& volume : list_at(pod_spec(pod), "volumes"))
        if (const std::string_view name = text_at(volume, "configMap.name"); !name.empty())
            if (const json::value* map = cache.find("ConfigMap", namespace_of(pod), name))
                maps.push_back(map);
    return maps;
}

std::set<std::string_view> config_map_names(const json::value& pod) {
    std::set<std::string_view> names;
    for (const json::value& volume : list_at(pod_spec(pod), "volumes"))
        names.insert(text_at(volume, "configMap.name"));
    for (const char* list : {"initContainers", "containers"}) {
        for (const json::value& spec : list_at(pod_spec(pod), list)) {
            for (const json::value& variable : list_at(spec, "env"))
                names.insert(text_at(variable, "valueFrom.configMapKeyRef.name"));
            for (const json::value& source : list_at(spec, "envFrom"))
                names.insert(text_at(source, "configMapRef.name"));
        }
    }
    names.erase("");
    return names;
}

std::optional<observation> unread_config_map(const json::value& pod, object_cache& cache) {
    for (const std::string_view name : config_map_names(pod))
        if (!cache.find("ConfigMap", namespace_of(pod), name) &&
            !cache.is_absent("ConfigMap", namespace_of(pod), name))
            return observation(fmt::format("ConfigMap/{}", name), "object", "not read");
    return std::nullopt;
}

std::optional<target> service_named(std::string_view host, std::string_view ns) {
    static const RE2 qualified(R"((?:[a-z0-9-]+\.)?([a-z0-9-]+)\.([a-z0-9-]+)\.svc(?:\..*)?)");
    static const RE2 bare(R"(([a-z][a-z0-9-]*)(?:\.([a-z0-9-]+))?)");
    const std::string text(host);
    target service{"Service", "", ""};
    if (RE2::FullMatch(text, qualified, &service.name, &service.ns))
        return service;
    if (text == "localhost" || !RE2::FullMatch(text, bare, &service.name, &service.ns) ||
        (!service.ns.empty() && service.ns != ns))
        return std::nullopt;
    service.ns = ns;
    return service;
}

const json::value* service_of_host(const std::string& host, std::string_view ns,
                                   object_cache& cache) {
    // The pod's own namespace is the first of its search domains.
    static const RE2 member(R"([a-z0-9-]+\.([a-z0-9-]+)(?:\.([a-z0-9-]+))?)");
    if (std::string name, rest;
        RE2::FullMatch(host, member, &name, &rest) && (rest.empty() || rest == ns))
        if (const json::value* service = cache.find("Service", ns, name);
            service && text_at(*service, "spec.clusterIP") == "None")
            return service;
    auto named = service_named(host, ns);
    if (!named && std::ranges::count(host, '.') == 1)
        named = service_named(host + ".svc", ns);
    return named ? cache.find("Service", named->ns, named->name) : nullptr;
}

const json::value* service_with_ip(std::string_view ip, std::string_view ns, object_cache& cache) {
    const auto& by_ip = cache.memoize(fmt::format("cluster ips {}", ns), [&] {
        std::map<std::string_view, const json::value*> services;
        for (const json::value* service : cache.list("Service", ns).items)
            services.emplace(text_at(*service, "spec.clusterIP"), service);
        return services;
    });
    const auto found = by_ip.find(ip);
    return found == by_ip.end() ? nullptr : found->second;
}

std::string address_key(const target& service, std::int64_t port) {
    return fmt::format("{}/{}", service.ns, address{service.name, port}.text());
}

bool has_service_port(const json::value& service, std::int64_t port) {
    return std::ranges::any_of(list_at(service, "spec.ports"), [&](const json::value& own) {
        return number_at(own, "port") == port;
    });
}

bool bypasses_cluster_dns(const json::value& spec) {
    const std::string_view policy = text_at(spec, "dnsPolicy");
    if (policy == "None") // A server of its own may forward, if it is given the cluster's domains.
        return !mentions(plain_text(value_at(spec, "dnsConfig.searches")), {"svc."});
    return policy == "Default" ||
           (true_at(spec, "hostNetwork") && policy != "ClusterFirstWithHostNet");
}

bool is_near_miss(std::string_view left, std::string_view right) {
    std::string one = letters_and_digits(left);
    std::string other = letters_and_digits(right);
    if (one == other)
        return true;
    for (std::string* name : {&one, &other})
        std::erase_if(*name, [](unsigned char letter) { return std::isdigit(letter); });
    const std::size_t length = std::min(one.size(), other.size());
    return one != other && length >= 5 &&
           support::edit_distance(one, other) <= (length >= 8 ? 2U : 1U);
}

} // namespace belay::kubernetes
