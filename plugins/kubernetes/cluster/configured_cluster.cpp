#include "cluster/configured_cluster.hpp"

#include "cluster/cancellable_lock.hpp"
#include "cluster/snapshot.hpp"

#include <stdexcept>

namespace belay::kubernetes {

configured_cluster::configured_cluster(const json::object& config)
    : snapshot_path_(text_field(config, "snapshot")),
      search_(kubeconfig_search::from_environment(text_field(config, "kubeconfig"),
                                                  std::string(text_field(config, "context")))) {
    scope_.preferred = text_field(config, "namespace");
    if (const json::value* listed = config.if_contains("namespaces"))
        scope_.allowed = json::value_to<std::vector<std::string>>(*listed);
    if (const auto allowed = scope_.check(scope_.preferred); !allowed && !scope_.preferred.empty())
        throw std::invalid_argument(allowed.error().message);
    std::error_code ignored;
    if (!snapshot_path_.empty() && !std::filesystem::exists(snapshot_path_, ignored))
        throw std::invalid_argument(fmt::format(
            "there is no {}; set `snapshot` to a folder, archive or file of kubectl's output",
            snapshot_path_.native()));
    if (std::filesystem::is_other(snapshot_path_, ignored))
        throw std::invalid_argument(
            fmt::format("the snapshot {} is a pipe or a device; save its output to a file first",
                        snapshot_path_.native()));
}

std::vector<std::filesystem::path> configured_cluster::kubeconfigs() const {
    return search_.file.empty() ? search_.merged : std::vector{search_.file};
}

reading<std::shared_ptr<cluster>> configured_cluster::open(const call& caller, bool for_alert) {
    // Alerts arrive in bursts, and describe a state that is minutes old, so they can share reads
    // that are a few seconds old.
    const std::chrono::seconds max_age(for_alert || flag_field(caller.state(), "is_alert") ? 10
                                                                                           : 0);
    auto inner = open_unscoped(caller);
    if (!inner)
        return inner;
    return std::shared_ptr<cluster>(std::make_shared<sharing_cluster>(
        std::move(*inner), scope_, caller.stop_token(), shared_, max_age));
}

reading<void> configured_cluster::delete_pod(const call& caller, std::string_view ns,
                                             std::string_view name) {
    if (!snapshot_path_.empty())
        return read_error{"A snapshot cannot be changed."};
    if (auto allowed = scope_.check(ns); !allowed)
        return allowed;
    const auto server = connect();
    return server ? (*server)->delete_pod(caller, ns, name) : server.error();
}

reading<std::shared_ptr<cluster>> configured_cluster::open_unscoped(const call& caller) {
    if (!snapshot_path_.empty())
        return load_snapshot(caller);
    const auto server = connect();
    if (!server)
        return server.error();
    return std::shared_ptr<cluster>(std::make_shared<live_cluster>(**server, types_, caller));
}

reading<connection*> configured_cluster::connect() {
    const std::lock_guard lock(mutex_);
    if (!server_) {
        auto found = find_access(search_);
        if (!found)
            return read_error{"No cluster to read: " + found.error().message};
        server_.emplace(std::move(*found));
    }
    return &*server_;
}

reading<std::shared_ptr<cluster>> configured_cluster::load_snapshot(const call& caller) {
    const auto lock = lock_unless_cancelled(mutex_, caller.stop_token());
    if (!lock)
        return read_error{"The call was cancelled."};
    if (!snapshot_) {
        const auto loaded = snapshot::load(snapshot_path_, caller.stop_token());
        if (!loaded)
            return read_error{"Cannot load the snapshot: " + loaded.error().message};
        snapshot_ = *loaded;
        for (const std::string& file : snapshot_->skipped_files())
            caller.host().log(log_level::warning, "skipped " + file);
    }
    return snapshot_;
}

} // namespace belay::kubernetes
