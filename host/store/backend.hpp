// All that a server stores: in files, or in PostgreSQL. Loop thread only.
#pragma once

#include "store/address.hpp"
#include "store/alert_queue.hpp"
#include "store/changes.hpp"
#include "store/outbox.hpp"
#include "store/session_store.hpp"

namespace belay::store {

using warning_sink = std::function<void(std::string_view)>;

/// Await `close` before it is destroyed, once every session is closed.
class backend {
public:
    virtual ~backend() = default;

    virtual session_store& sessions() = 0;
    virtual alert_queue& alerts() = 0;
    virtual outbox& notifications() = 0;
    change_signals& changes() { return changes_; }

    /// True if all its servers are replicas of one deployment. A state folder is shared by whatever
    /// manifests its user runs.
    virtual bool has_one_deployment() const = 0;

    /// Whether something could be stored just now. It is cheap to ask often.
    virtual task<result<void>> check_writable() = 0;

    /// The server is about to exit, so a failed write is no longer retried.
    virtual void stop_retrying() = 0;

    virtual task<void> close() = 0;

private:
    change_signals changes_;
};

/// `manifest_file` tells this server from others that use the state folder.
task<result<std::unique_ptr<backend>>> open_backend(address where,
                                                    std::filesystem::path state_folder,
                                                    std::string manifest_file, warning_sink warn);

} // namespace belay::store
