#include "cluster/configured_cluster.hpp"

#include "cluster/snapshot.hpp"

#include <stdexcept>

namespace belay::kubernetes {

configured_cluster::configured_cluster(const json::object& config)
    : snapshot_path_(text_field(config, "snapshot")),
      search_(kubeconfig_search::from_environment(text_field(config, "kubeconfig"),
                                                  std::string(text_field(config, "context")))) {
    std::error_code ignored;
    if (!snapshot_path_.empty() && !std::filesystem::exists(snapshot_path_, ignored))
        throw std::invalid_argument(
            fmt::format("there is no {}; set `snapshot` to a folder or file of kubectl's output",
                        snapshot_path_.native()));
}

std::vector<std::filesystem::path> configured_cluster::kubeconfigs() const {
    return search_.file.empty() ? search_.merged : std::vector{search_.file};
}

reading<std::shared_ptr<cluster>> configured_cluster::open(const call& caller) {
    if (!snapshot_path_.empty())
        return load_snapshot();
    const auto server = connect();
    if (!server)
        return server.error();
    return std::shared_ptr<cluster>(std::make_shared<live_cluster>(**server, types_, caller));
}

reading<connection*> configured_cluster::connect() {
    if (!snapshot_path_.empty())
        return read_error{"A snapshot cannot be changed."};
    const std::lock_guard lock(mutex_);
    if (!server_) {
        auto found = find_access(search_);
        if (!found)
            return read_error{"No cluster to read: " + found.error().message};
        server_.emplace(std::move(*found));
    }
    return &*server_;
}

reading<std::shared_ptr<cluster>> configured_cluster::load_snapshot() {
    const std::lock_guard lock(mutex_);
    if (!snapshot_) {
        const auto loaded = snapshot::load(snapshot_path_);
        if (!loaded)
            return read_error{"Cannot load the snapshot: " + loaded.error().message};
        snapshot_ = *loaded;
    }
    return snapshot_;
}

} // namespace belay::kubernetes
