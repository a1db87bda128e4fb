// The manifest's models, first choice first.
#pragma once

#include "io/task.hpp"
#include "journal/event_stream.hpp"
#include "manifest/manifest.hpp"
#include "model/conversation.hpp"
#include "support/result.hpp"

#include <memory>

namespace belay::io {
class http_client;
}

namespace belay::model {

/// Shared by the sessions of a deployment. Loop thread only.
class chain {
public:
    /// Opens no connection. Fails on what no request could mend: no models, a missing key, a bad
    /// URL, a replay file that cannot be read. `http` must outlive the chain.
    static result<std::unique_ptr<chain>> create(const std::vector<manifest::model_entry>& models,
                                                 io::http_client& http);
};

} // namespace belay::model
