// The cluster or snapshot that the plugin's config names.
#pragma once

#include "cluster/live_cluster.hpp"

#include <memory>

namespace belay::kubernetes {

/// It is opened on first use, so that the plugin loads where there is no cluster, and again after
/// a failure.
class configured_cluster {
public:
    /// Throws std::invalid_argument if the snapshot does not exist.
    explicit configured_cluster(const json::object& config);

    std::vector<std::filesystem::path> kubeconfigs() const;

    /// The result must not outlive the call.
    reading<std::shared_ptr<cluster>> open(const call& caller);

    reading<connection*> connect();

private:
    reading<std::shared_ptr<cluster>> load_snapshot();

    const std::filesystem::path snapshot_path_;
    const kubeconfig_search search_;
    std::mutex mutex_;
    std::shared_ptr<cluster> snapshot_;
    std::optional<connection> server_;
    type_cache types_;
};

} // namespace belay::kubernetes
