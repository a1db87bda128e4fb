// The sessions that servers began in a state folder. Terminal sessions there are ignored.
#pragma once

#include "async/semaphore.hpp"
#include "store/changes.hpp"
#include "store/files/session_index.hpp"
#include "store/session_store.hpp"

namespace belay::store::files {

class file_sessions final : public session_store {
public:
    file_sessions(std::filesystem::path state_folder, change_signals& changes);

    task<session_result<open_session>> create(std::string id) override;
    task<session_result<open_session>> reopen(std::string id) override;
    task<session_result<session_status>> status(std::string id) override;
    task<result<std::vector<session_status>>> list(std::string before, std::size_t limit) override;
    task<result<journal_piece>> read(std::string id, std::int64_t position) override;

    // Servers that share only files cannot reach each other's running sessions.
    task<result<json::array>> approvals() override { co_return json::array(); }
    task<session_result<json::object>> forward(std::string id, json::object command) override;
    void on_command(command_handler) override {}

private:
    // These two run on any thread.
    session_result<session_status> read_status(const std::string& id,
                                               bool* began_outside_server = nullptr) const;
    result<std::vector<session_status>> read_page(const std::string& before, std::size_t limit);

    const std::filesystem::path state_folder_;
    const std::set<std::string> old_alert_sessions_;
    change_signals& changes_;
    async::semaphore long_reads_{4};
    async::semaphore paging_{1}; // Guards the index.
    session_index index_;
};

} // namespace belay::store::files
