// The routes of openapi.json. Loop thread only.
#pragma once

#include "frontends/alerts/alert_runner.hpp"
#include "frontends/http/exchange.hpp"

namespace belay::frontends {

class api {
public:
    /// `token` is BELAY_TOKEN, and may be empty.
    api(std::string_view token, std::size_t max_streams, runtime::reloader& deployments,
        session_table& sessions, alert_runner& alerts, metrics& counted);

    task<void> handle(server_exchange& client, std::stop_token stop);

private:
    struct request;
    struct route;

    /// None if the handler has answered by itself.
    using reply = task<api_result<std::optional<response>>>;

    static const std::vector<route>& routes();
    reply dispatch(server_exchange& client, std::stop_token stop);
    std::optional<manifest::token> sender_of(const request_head& head) const;

    /// False if a reload has revoked its token, or one of the roles, since the request began.
    bool keeps_roles(const request& asked) const;

    reply get_health(request& asked);
    reply get_readiness(request& asked);
    reply get_metrics(request& asked);
    reply get_openapi(request& asked);
    reply list_sessions(request& asked);
    reply post_prompt(request& asked);
    reply get_session(request& asked);
    reply get_events(request& asked);
    reply post_cancel(request& asked);
    reply list_approvals(request& asked);
    reply post_approval(request& asked);
    reply post_alerts(request& asked);

    reply state_of(request& asked, std::string id, int status);

    std::string token_sha256_;
    std::size_t max_streams_;
    std::size_t streams_ = 0;
    runtime::reloader& deployments_;
    session_table& sessions_;
    alert_runner& alerts_;
    metrics& metrics_;
};

} // namespace belay::frontends
