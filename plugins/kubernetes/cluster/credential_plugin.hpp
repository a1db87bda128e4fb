// Runs a kubeconfig's `exec` program.
#pragma once

#include "cluster/kubeconfig.hpp"
#include "cluster/object.hpp"

#include <belay/call.hpp>

namespace belay::kubernetes {

struct credential {
    std::string token{};
    std::string certificate{};
    std::string key{};
    std::optional<instant> expiry{};
};

/// Its standard error goes to the operator as it comes, since that is where a login prompt is. It
/// may run until the call's deadline.
result<credential> run_credential_plugin(const call& caller, const access& settings);

} // namespace belay::kubernetes
