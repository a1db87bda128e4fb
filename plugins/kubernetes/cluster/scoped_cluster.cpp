#include "cluster/scoped_cluster.hpp"

#include "support/text/text.hpp"

#include <fmt/format.h>

namespace belay::kubernetes {
namespace {

bool is_namespace_type(const resource_type& type) {
    return type.kind == "Namespace" && type.group().empty();
}

} // namespace

reading<void> namespace_scope::check(std::string_view ns) const {
    if (allowed.empty() || std::ranges::count(allowed, ns) > 0)
        return {};
    return read_error{fmt::format("Namespace \"{}\" is outside the configured `namespaces`: {}.",
                                  support::printable_line(support::shorten(ns, 80)),
                                  fmt::join(allowed, ", ")),
                      read_error::why::withheld, true};
}

reading<void> scoped_cluster::check(std::optional<std::string_view> ns) const {
    if (cancelled())
        return read_error{"The call was cancelled."};
    return ns ? scope_.check(*ns) : reading<void>();
}

std::string scoped_cluster::default_namespace() const {
    std::string ns = scope_.preferred.empty() ? inner_->default_namespace() : scope_.preferred;
    return scope_.check(ns) ? ns : scope_.allowed.front();
}

reading<resource_type> scoped_cluster::find_type(std::string_view word) {
    if (const auto open = check(std::nullopt); !open)
        return open.error();
    return inner_->find_type(word);
}

reading<json::value> scoped_cluster::get(const resource_type& type, std::string_view ns,
                                         std::string_view name) {
    std::optional<std::string_view> within;
    if (type.namespaced || is_namespace_type(type))
        within = type.namespaced ? ns : name;
    if (const auto allowed = check(within); !allowed)
        return allowed.error();
    return inner_->get(type, ns, name);
}

reading<page> scoped_cluster::list(const list_query& query) {
    std::optional<std::string_view> within;
    if (query.type.namespaced && !query.ns.empty())
        within = query.ns;
    if (const auto allowed = check(within); !allowed)
        return allowed.error();
    if (scope_.allowed.empty() || within)
        return inner_->list(query);
    if (query.type.namespaced)
        return list_allowed_namespaces(query);

    auto found = inner_->list(query);
    if (found && is_namespace_type(query.type)) {
        const auto outside = std::ranges::remove_if(
            found->items, [&](const json::value& item) { return !scope_.check(name_of(item)); });
        found->items.erase(outside.begin(), outside.end());
        found->remaining = 0;
        found->partial = true;
    }
    return found;
}

/// One namespace after another. The token is "NAMESPACE:" and that namespace's own token.
reading<page> scoped_cluster::list_allowed_namespaces(list_query query) {
    const std::size_t colon = query.continue_token.find(':');
    auto ns = query.continue_token.empty()
                  ? scope_.allowed.begin()
                  : std::ranges::find(scope_.allowed, query.continue_token.substr(0, colon));
    if (ns == scope_.allowed.end())
        return read_error{"`continue` must be the value that the page before gave."};
    query.continue_token.erase(0, colon == std::string::npos ? colon : colon + 1);

    page found{.partial = true};
    std::optional<read_error> refusal;
    bool any_read = false;
    for (const std::size_t limit = query.limit;
         ns != scope_.allowed.end() && found.items.size() < limit; ++ns) {
        query.ns = *ns;
        query.limit = limit - found.items.size();
        auto part = list(query);
        query.continue_token.clear();
        if (!part && part.error().reason == read_error::why::failed)
            return part;
        if (!part) {
            refusal = part.error();
            continue;
        }
        any_read = true;
        std::ranges::move(part->items, std::back_inserter(found.items));
        if (!part->next.empty()) {
            found.next = fmt::format("{}:{}", *ns, part->next);
            return found;
        }
    }
    if (refusal && !any_read && colon == std::string::npos)
        return *refusal;
    if (ns != scope_.allowed.end())
        found.next = *ns + ':';
    return found;
}

reading<std::string> scoped_cluster::log(const log_query& query) {
    if (const auto allowed = check(query.ns); !allowed)
        return allowed.error();
    return inner_->log(query);
}

} // namespace belay::kubernetes
