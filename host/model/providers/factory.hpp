// Makes the provider that a model's entry names.
#pragma once

#include "model/provider.hpp"

namespace belay::model {

/// Opens no connection. `http` must outlive the provider.
using provider_factory = result<std::unique_ptr<provider>>(const manifest::model_entry& entry,
                                                           net::http_client& http);

/// Calls the factory that `entry.provider` names.
provider_factory make_provider;

} // namespace belay::model
