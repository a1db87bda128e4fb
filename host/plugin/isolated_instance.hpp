// A plugin in a worker process, which is restarted, with the same code, when it has died.
#pragma once

#include "async/waiting.hpp"
#include "manifest/manifest.hpp"
#include "plugin/instance.hpp"

namespace belay::plugin {

class worker_connection;

class isolated_instance final : public instance {
public:
    isolated_instance(manifest::plugin_entry entry, instance_context context);

    task<result<void>> load(std::stop_token stop) override;
    task<call_result> call(const entry_point& called, const request& texts,
                           std::stop_token stop) override;
    bool is_down() override;
    task<void> shut_down(std::stop_token stop) override;

private:
    bool is_library_unchanged() const;
    task<result<void>> start_worker(bool from_file, std::stop_token stop);
    task<void> run_worker(std::shared_ptr<worker_connection> connection);
    task<call_result> send(const entry_point& called, const request& texts, std::stop_token stop);
    bool needs_restart() const;
    void restart_if_needed();
    task<void> restart();

    manifest::plugin_entry entry_;
    instance_context context_;
    async::task_group running_;
    std::stop_source closing_;

    std::shared_ptr<worker_connection> worker_;
    clock::time_point started_;
    std::size_t boundaries_at_start_ = 0;

    std::string library_bytes_; // As they were at the first load.
    json::object first_listing_;
    entry_point creation_;
    std::string settings_;
    clock::duration backoff_{};
    bool restart_failed_ = false;
    async::flag ready_; // Lowered while a restart is under way.
};

} // namespace belay::plugin
