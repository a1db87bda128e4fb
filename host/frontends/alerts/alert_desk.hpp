// Alertmanager's webhook: one diagnosis for each alert that fires. Loop thread only.
#pragma once

#include "frontends/alerts/alert_ledger.hpp"
#include "frontends/http/exchange.hpp"
#include "frontends/http/session_table.hpp"

namespace belay::frontends {

/// It must outlive the sessions that it starts.
class alert_desk {
public:
    alert_desk(runtime::deployment& deployed, session_table& sessions, metrics& counted);

    /// Takes up the diagnoses that the last server left unfinished.
    void recover();

    /// Says what became of each alert. What it calls started or a repeat is on disk, and the rest
    /// is not remembered, so any webhook is safe to send again.
    task<response> receive(const json::object& webhook);

    double spent_today() { return ledger_ ? ledger_->book().spent_today() : 0; }

private:
    struct receipt;

    result<void> open_ledger();
    void resume_unfinished();
    receipt admit(const json::object& alert);
    void follow(live_session& session);
    void on_event(live_session& session, const journal::event& event);
    task<void> confirm(receipt& given);

    runtime::deployment& deployment_;
    session_table& sessions_;
    metrics& metrics_;
    std::optional<alert_ledger> ledger_;
};

} // namespace belay::frontends
