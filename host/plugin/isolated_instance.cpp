#include "plugin/isolated_instance.hpp"

#include "plugin/worker.hpp"
#include "plugin/worker_link.hpp"
#include "support/json/json_text.hpp"

#include <algorithm>

namespace belay::plugin {
namespace {

constexpr clock::duration first_backoff = std::chrono::milliseconds(50);
constexpr clock::duration longest_backoff = std::chrono::seconds(2);
constexpr std::chrono::seconds healthy_lifetime{10};

process_options worker_command(const manifest::plugin_entry& entry) {
    const std::string program = std::filesystem::read_symlink("/proc/self/exe");
    process_options command{.command = {program, "worker"},
                            .env = entry.isolation->env,
                            .sandbox = entry.isolation->sandbox,
                            .clean_env = true};
    for (const char* name : {"PATH", "HOME"})
        if (const char* value = std::getenv(name))
            command.env.emplace(name, value);
    if (command.sandbox) // They may lie under /tmp, which the sandbox hides.
        command.sandbox->expose.insert(command.sandbox->expose.end(), {program, entry.library});
    return command;
}

} // namespace

isolated_instance::isolated_instance(manifest::plugin_entry entry, surroundings around)
    : instance(entry.name), entry_(std::move(entry)), around_(std::move(around)),
      running_(around_.loop) {
    settled_.raise();
}

task<result<void>> isolated_instance::load(std::stop_token stop) {
    worker_ = std::make_shared<worker_link>(around_.log);
    started_ = clock::now();
    protected_paths_at_start_ = around_.limits.protected_paths.size();
    running_.spawn(run_worker(worker_));

    const std::string set_up =
        write_set_up({entry_.name, entry_.library, entry_.sha256, entry_.isolation->memory_mb,
                      entry_.isolation->sandbox.has_value(), around_.limits});
    const frame question{frame_type::load, 0, {set_up}};
    const progress_reader none;
    auto reply = co_await worker_->ask(question, none, stop, clock::now() + creation_timeout);
    if (!reply)
        co_return fail("cannot load {}: it did not finish loading", entry_.library.native());
    if (!*reply)
        co_return failure{reply->error().message};
    auto described = read_description(std::move(**reply));
    if (!described)
        co_return described.error();
    description_ = std::move(*described);
    co_return result<void>();
}

task<call_result> isolated_instance::call(const entry& called, const request& texts,
                                          std::stop_token stop) {
    if (called.kind == BELAY_CALL_CREATE) {
        creation_ = called;
        settings_ = texts.payload;
    } else if (settled_.raised() && needs_restart()) {
        settled_.lower();
        running_.spawn(restart());
    }
    co_await settled_.wait(stop);
    co_return co_await send(called, texts, stop);
}

task<void> isolated_instance::shut_down(std::stop_token stop) {
    closing_.request_stop();
    co_await settled_.wait();
    if (!worker_)
        co_return;
    worker_->end_input();
    co_await running_.join(stop, clock::now() + destruction_timeout);
    co_await running_.join(std::stop_token(), clock::now() + grace_period);
    worker_->kill("it was shut down");
    co_await running_.join();
}

task<void> isolated_instance::run_worker(std::shared_ptr<worker_link> link) {
    const process_options command = worker_command(entry_);
    co_await link->run(command, around_.limits);
}

task<call_result> isolated_instance::send(const entry& called, const request& texts,
                                          std::stop_token stop) {
    if (stop.stop_requested())
        co_return call_failure{why_unfinished(called, stop)};
    const frame question{frame_type::call,
                         0,
                         {called.name, texts.session, texts.payload},
                         called.kind,
                         called.non_blocking ? frame_flag::non_blocking : std::uint16_t{0}};
    const std::shared_ptr<worker_link> link = worker_; // A restart may replace it meanwhile.
    auto reply =
        co_await link->ask(question, texts.on_progress, stop, clock::now() + called.timeout);
    if (!reply)
        co_return call_failure{why_unfinished(called, stop), true};
    if (!*reply)
        co_return reply->error();
    co_return read_call_answer(called, std::move(**reply));
}

// Plugins name files to protect as they are created, which a worker that is running cannot learn.
bool isolated_instance::needs_restart() const {
    return !worker_->is_alive() ||
           protected_paths_at_start_ != around_.limits.protected_paths.size();
}

task<void> isolated_instance::restart() {
    const std::stop_token stop = closing_.get_token();
    if (!worker_->is_alive()) {
        const bool had_settled_in = clock::now() - started_ > healthy_lifetime + longest_backoff;
        backoff_ = std::clamp(had_settled_in ? first_backoff : 2 * backoff_, first_backoff,
                              longest_backoff);
        co_await async::sleep(backoff_, stop);
    }
    worker_->kill("it was started anew");

    result<void> revived = co_await load(stop);
    if (revived) {
        const request texts{"{}", settings_};
        const call_result created = co_await send(creation_, texts, stop);
        if (!created)
            revived = failure{created.error().message};
    }
    if (!revived)
        worker_->kill("its worker process did not start again: " + revived.error().message);
    settled_.raise();
}

} // namespace belay::plugin
