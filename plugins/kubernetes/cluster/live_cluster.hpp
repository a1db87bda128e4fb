// A cluster that is read from its API server, for the length of one call.
#pragma once

#include "cluster/connection.hpp"

namespace belay::kubernetes {

/// The types that discovery has found so far, kept from call to call.
struct type_cache {
    std::mutex mutex;
    std::vector<resource_type> types;
    std::vector<resource_type> custom;
    std::optional<std::chrono::steady_clock::time_point> custom_expiry;
};

class live_cluster : public cluster {
public:
    live_cluster(connection& server, type_cache& known, const call& caller)
        : server_(server), known_(known), call_{caller} {}

    std::string default_namespace() const override { return server_.default_namespace(); }
    instant now() const override { return server_.now(); }
    reading<resource_type> find_type(std::string_view word) override;
    reading<json::value> get(const resource_type& type, std::string_view ns,
                             std::string_view name) override;
    reading<page> list(const list_query& query) override;
    reading<std::string> log(const log_query& query) override;
    reading<std::vector<resource_type>> custom_types() override;

private:
    reading<json::value> get_json(const result<std::string>& path, const std::string& query = {});
    reading<std::vector<resource_type>> discover();

    connection& server_;
    type_cache& known_;
    api_call call_;
};

} // namespace belay::kubernetes
