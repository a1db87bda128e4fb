// Finds the cluster and the identity to use, by kubectl's rules.
#pragma once

#include "support/result.hpp"

#include <belay/http.hpp>

#include <filesystem>
#include <vector>

namespace belay::kubernetes {

/// Where to look. `from_environment` fills in all but the first two.
struct kubeconfig_search {
    std::filesystem::path file{}; ///< If it is set, nothing else is read.
    std::string context{};
    std::vector<std::filesystem::path> merged{}; ///< KUBECONFIG, or ~/.kube/config.
    std::string service_host{};                  ///< Set inside a pod.
    std::string service_port{};
    std::filesystem::path service_account{};

    static kubeconfig_search from_environment(std::filesystem::path file, std::string context);
};

struct access {
    http_request request{}; ///< The server's URL, TLS, proxy and fixed headers.
    std::string default_namespace = "default";
    std::string token{};
    std::filesystem::path token_file{}; ///< Read for every request, because tokens rotate.
    json::value exec{};                 ///< The credential plugin's entry, or null.
    json::object exec_cluster{};        ///< What that plugin may be told of the cluster.
};

/// A failure never holds a credential.
result<access> find_access(const kubeconfig_search& search);

} // namespace belay::kubernetes
