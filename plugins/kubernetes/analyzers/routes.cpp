// Finds a route that leads to the wrong Service. Names are the only evidence, so the rule is
// strict: nearly every other route must lead to the Service that its path names, and this path's
// Service must have no route at all.
#include "analyzers/rules.hpp"

#include "support/text/ascii.hpp"

#include <re2/re2.h>

namespace belay::kubernetes {
namespace {

constexpr std::size_t least_conforming_routes = 4;

std::vector<std::string> split_words(std::string_view text, const RE2& word) {
    std::vector<std::string> words;
    const std::string lower = support::lower_case(text);
    re2::StringPiece rest(lower);
    for (std::string one; RE2::FindAndConsume(&rest, word, &one);)
        words.push_back(one);
    return words;
}

/// Maps the names that a path may use to their Services. "acme-cart-api" is also "cart" and
/// "cartapi" if most Services share that prefix and suffix. An ambiguous name matches none.
std::map<std::string, const json::value*> services_by_spelling(const objects& services) {
    static const RE2 word("([a-z0-9]+)");
    std::map<std::string, std::size_t> uses;
    for (const json::value* service : services)
        for (const std::string& one : split_words(name_of(*service), word))
            ++uses[one];
    std::map<std::string, const json::value*> spellings;
    for (const json::value* service : services) {
        const std::vector<std::string> words = split_words(name_of(*service), word);
        const auto optional_end = [&](const std::string& one) {
            return words.size() > 1 && uses[one] * 2 > services.size() ? 1 : 0;
        };
        for (int first = 0; !words.empty() && first <= optional_end(words.front()); ++first)
            for (int last = 0; last <= optional_end(words.back()); ++last)
                if (const auto [place, added] = spellings.emplace(
                        fmt::to_string(fmt::join(words.begin() + first, words.end() - last, "")),
                        service);
                    !added && place->second != service)
                    place->second = nullptr;
    }
    return spellings;
}

/// Parses the routes of Spring Cloud Gateway, nginx, Envoy and Traefik. An adjacent path and
/// backend, in either order, form a route. Wrongly paired ones follow no naming convention, so they
/// produce no finding.
std::vector<route> routes_in(std::string_view text, const json::value& pod) {
    static const RE2 next(
        R"re((?:Path=|location\s+(?:[=~^*]+\s+)?|prefix:\s*["']?|Path(?:Prefix)?\(`)(/[\w./-]*)|)re"
        R"re((?:(?:uri|url):\s*["']?\w+://|proxy_pass\s+\w+://|cluster:\s*["']?))re"
        R"re((?:\$\{(\w+):)?([a-z][a-z0-9-]*))re");
    std::vector<route> routes;
    route open;
    re2::StringPiece rest(text.data(), text.size());
    for (std::string path, variable, host;
         RE2::FindAndConsume(&rest, next, &path, &variable, &host);) {
        // In ${NAME:default}, a variable of the pod comes first.
        for (const json::value& spec : list_at(pod, "spec.containers"))
            if (const json::value& set = item_with(list_at(spec, "env"), "name", variable);
                !variable.empty() && set.is_object())
                host = text_at(set, "value");
        if (path.empty())
            open.service = host;
        else
            open.path = path;
        if (!open.path.empty() && !open.service.empty())
            routes.push_back(std::exchange(open, {}));
    }
    return routes;
}

} // namespace

std::optional<finding> check_routes(const json::value& subject, const std::vector<route>& routes,
                                    const observation& source, object_cache& cache) {
    if (routes.size() <= least_conforming_routes)
        return std::nullopt;
    const std::string_view ns = namespace_of(subject);
    const auto& spellings = cache.memoize(fmt::format("spellings {}", ns), [&] {
        return services_by_spelling(cache.list("Service", ns).items);
    });
    std::set<std::string_view> reached;
    for (const route& one : routes)
        reached.insert(one.service);

    static const RE2 segment("([^/]+)");
    std::size_t conforming = 0;
    std::vector<std::pair<const route*, const json::value*>> crossed;
    for (const route& one : routes) {
        objects named;
        for (std::string part : split_words(one.path, segment)) {
            std::erase_if(part, [](char letter) { return letter == '-' || letter == '_'; });
            if (const auto found = spellings.find(part); found != spellings.end() && found->second)
                named.push_back(found->second);
        }
        const auto is_its_own = [&](const json::value* service) {
            return name_of(*service) == one.service;
        };
        if (std::ranges::any_of(named, is_its_own))
            ++conforming;
        // "cart-v2" and "cart-proxy" stand in for "cart".
        else if (named.size() == 1 && !reached.contains(name_of(*named[0])) &&
                 !one.service.starts_with(fmt::format("{}-", name_of(*named[0]))))
            crossed.emplace_back(&one, named[0]);
    }
    if (crossed.empty() || conforming < least_conforming_routes * crossed.size())
        return std::nullopt;
    const auto [wrong, meant] = crossed.front();
    if (!diagnose(*meant, cache).looks_healthy)
        return std::nullopt;
    const std::string leads = fmt::format("{} leads to {}", wrong->path, wrong->service);
    finding found = make_finding(
        subject, cause::bad_address, "wrong_route",
        {{source.object, source.field, leads},
         {title_of(*meant), "routes",
          fmt::format("none leads to it, while {} others lead to the Service that their path names",
                      conforming)}});
    found.detail = fmt::format("{}, not {}", leads, name_of(*meant));
    found.affects.push_back(target_of(*meant));
    return found;
}

diagnosis diagnose_gateway_config(const json::value& pod, object_cache& cache) {
    diagnosis found;
    for (const json::value* map : mounted_config_maps(pod, cache)) {
        for (const json::key_value_pair& file : map_at(*map, "data")) {
            const std::string key(file.key());
            const observation source(title_of(*map), fmt::format("data[{}]", key), "");
            const auto routes = routes_in(text_field(map_at(*map, "data"), key), pod);
            if (auto crossed = check_routes(cache.top_owner(pod), routes, source, cache))
                found.add(std::move(*crossed));
        }
    }
    return found;
}

} // namespace belay::kubernetes
