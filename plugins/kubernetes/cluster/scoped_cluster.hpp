// One call's view of a cluster: only the configured namespaces, and only until it is cancelled.
#pragma once

#include "cluster/cluster.hpp"

#include <memory>
#include <stop_token>

namespace belay::kubernetes {

struct namespace_scope {
    std::string preferred{};            ///< Replaces the cluster's default namespace.
    std::vector<std::string> allowed{}; ///< Empty for any.

    /// Fails as `withheld`.
    reading<void> check(std::string_view ns) const;
};

/// Objects that belong to no namespace, such as nodes, stay readable.
class scoped_cluster : public cluster {
public:
    scoped_cluster(std::shared_ptr<cluster> inner, namespace_scope scope, std::stop_token stop)
        : inner_(std::move(inner)), scope_(std::move(scope)), stop_(std::move(stop)) {}

    std::string default_namespace() const override;
    instant now() const override { return inner_->now(); }
    reading<resource_type> find_type(std::string_view word) override;
    reading<json::value> get(const resource_type& type, std::string_view ns,
                             std::string_view name) override;
    reading<page> list(const list_query& query) override;
    reading<std::string> log(const log_query& query) override;
    bool cancelled() const override { return stop_.stop_requested(); }
    reading<std::vector<resource_type>> custom_types() override { return inner_->custom_types(); }
    std::vector<std::string> skipped_files() const override { return inner_->skipped_files(); }
    std::vector<std::string> allowed_namespaces() const override { return scope_.allowed; }

private:
    /// `ns` is nullopt for a cluster-scoped object.
    reading<void> check(std::optional<std::string_view> ns) const;
    reading<page> list_allowed_namespaces(list_query query);

    std::shared_ptr<cluster> inner_;
    namespace_scope scope_;
    std::stop_token stop_;
};

} // namespace belay::kubernetes
