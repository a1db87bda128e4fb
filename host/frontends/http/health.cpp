#include "frontends/http/health.hpp"

namespace belay::frontends {

response check_liveness(const session_table& sessions) {
    return sessions.is_draining() ? response::of(503, {{"status", "draining"}})
                                  : response::of(200, {{"status", "ok"}});
}

task<response> check_readiness(session_table& sessions, runtime::reloader& deployments) {
    json::array down;
    const result<void> writable = co_await sessions.stored().check_writable();
    if (!writable)
        down.emplace_back("store");
    const std::shared_ptr<runtime::deployment> deployed = deployments.current();
    for (const runtime::loaded_plugin& loaded : deployed->plugins())
        if (loaded.instance->is_down())
            down.emplace_back("plugin " + loaded.entry->name);
    if (down.empty())
        co_return check_liveness(sessions);
    co_return response::of(503, {{"status", "unready"}, {"down", std::move(down)}});
}

} // namespace belay::frontends
