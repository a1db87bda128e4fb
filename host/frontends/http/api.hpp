// The routes of openapi.json. Loop thread only.
#pragma once

#include "frontends/alerts/alert_desk.hpp"

namespace belay::frontends {

class api {
public:
    api(std::string_view token, std::size_t max_streams, session_table& sessions,
        alert_desk& alerts, metrics& counted);

    task<void> handle(exchange& client, std::stop_token stop);

private:
    struct request;
    struct route;

    /// None if the handler has answered by itself.
    using reply = task<api_result<std::optional<response>>>;

    static const std::vector<route>& routes();
    bool is_authorized(const request_head& head) const;
    reply dispatch(exchange& client, std::stop_token stop);

    reply get_health(request& asked);
    reply get_metrics(request& asked);
    reply get_openapi(request& asked);
    reply list_sessions(request& asked);
    reply post_prompt(request& asked);
    reply get_session(request& asked);
    reply get_events(request& asked);
    reply post_cancel(request& asked);
    reply post_approval(request& asked);
    reply post_alerts(request& asked);

    api_result<std::optional<response>> state_of(std::string_view id, int status = 200) const;

    std::string token_digest_;
    std::size_t max_streams_;
    std::size_t streams_ = 0;
    session_table& sessions_;
    alert_desk& alerts_;
    metrics& metrics_;
};

} // namespace belay::frontends
