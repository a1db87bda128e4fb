// The sessions that servers share in PostgreSQL.
#pragma once

#include "store/postgres/context.hpp"
#include "store/session_store.hpp"

namespace belay::store::postgres {

class postgres_sessions final : public session_store {
public:
    explicit postgres_sessions(context& shared) : shared_(shared) {}

    task<session_result<open_session>> create(std::string id) override;
    task<session_result<open_session>> reopen(std::string id) override;
    task<session_result<session_status>> status(std::string id) override;
    task<result<std::vector<session_status>>> list(std::string before, std::size_t limit) override;
    task<result<journal_piece>> read(std::string id, std::int64_t position) override;
    task<result<json::array>> approvals() override;
    task<session_result<json::object>> forward(std::string id, json::object command) override;
    void on_command(command_handler handle) override { handle_ = std::move(handle); }

    /// Handles the commands that other servers forward, until the stop.
    task<void> serve_commands(std::stop_token stop);

private:
    task<result<journal::contents>> read_whole(std::string id);
    task<void> run_command(std::string command_id, json::object command);

    context& shared_;
    command_handler handle_;
};

} // namespace belay::store::postgres
