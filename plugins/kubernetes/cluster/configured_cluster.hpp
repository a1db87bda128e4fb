// The cluster or snapshot that the plugin's config names.
#pragma once

#include "cluster/live_cluster.hpp"
#include "cluster/shared_reads.hpp"

#include <memory>

namespace belay::kubernetes {

/// It is opened on first use, so that the plugin loads where there is no cluster, and again after
/// a failure.
class configured_cluster {
public:
    /// Throws std::invalid_argument if the snapshot does not exist, or `namespace` is not allowed.
    explicit configured_cluster(const json::object& config);

    std::vector<std::filesystem::path> kubeconfigs() const;

    /// The result must not outlive the call. For an alert, as in a session whose state has
    /// `is_alert`, it may give what another alert has read in the last seconds.
    reading<std::shared_ptr<cluster>> open(const call& caller, bool for_alert = false);

    reading<void> delete_pod(const call& caller, std::string_view ns, std::string_view name);

private:
    reading<connection*> connect();
    reading<std::shared_ptr<cluster>> open_unscoped(const call& caller);
    reading<std::shared_ptr<cluster>> load_snapshot(const call& caller);

    const std::filesystem::path snapshot_path_;
    const kubeconfig_search search_;
    namespace_scope scope_;
    std::mutex mutex_;
    std::shared_ptr<cluster> snapshot_;
    std::optional<connection> server_;
    type_cache types_;
    shared_reads shared_;
};

} // namespace belay::kubernetes
