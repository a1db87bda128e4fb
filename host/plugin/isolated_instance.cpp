#include "plugin/isolated_instance.hpp"

#include "plugin/worker.hpp"
#include "plugin/worker_connection.hpp"
#include "support/fs/regular_file.hpp"
#include "support/json/json_text.hpp"

#include <algorithm>

namespace belay::plugin {
namespace {

constexpr clock::duration first_backoff = std::chrono::milliseconds(50);
constexpr clock::duration longest_backoff = std::chrono::seconds(2);
constexpr std::chrono::seconds healthy_lifetime{10};

constexpr std::size_t max_library_bytes = std::size_t{250} << 20; // It must fit in a frame.

/// The running program: by its path, unless an upgrade has replaced or removed that file.
std::string worker_program() {
    const std::filesystem::path running = "/proc/self/exe";
    const std::filesystem::path installed = std::filesystem::read_symlink(running);
    std::error_code missing;
    return std::filesystem::equivalent(installed, running, missing) ? installed : running;
}

/// The gate still uses the first listing, but a library that the plugin links may have changed.
result<void> check_same_risks(const json::object& first, const json::object& again) {
    std::map<std::string, risk> risks;
    for (const listed_tool& tool : read_listing(first, std::nullopt).tools)
        risks.emplace(tool.entry.name, tool.risk);
    for (const listed_tool& tool : read_listing(again, std::nullopt).tools)
        if (const auto old = risks.find(tool.entry.name);
            old != risks.end() && old->second != tool.risk)
            return fail("the risk of {} has changed from {} to {}; restart Belay", tool.entry.name,
                        name_of(old->second), name_of(tool.risk));
    return {};
}

process_options worker_command(const manifest::plugin_entry& entry) {
    const std::string program = worker_program();
    process_options command{.command = {program, "worker"},
                            .env = entry.isolation->env,
                            .sandbox = entry.isolation->sandbox,
                            .clean_env = true};
    for (const char* name : {"PATH", "HOME"})
        if (const char* value = std::getenv(name))
            command.env.emplace(name, value);
    if (command.sandbox) { // They may lie in a folder that the sandbox hides.
        command.sandbox->expose.push_back(entry.library);
        if (!program.starts_with("/proc/"))
            command.sandbox->expose.push_back(program);
    }
    return command;
}

} // namespace

isolated_instance::isolated_instance(manifest::plugin_entry entry, instance_context context)
    : instance(entry.name), entry_(std::move(entry)), context_(std::move(context)),
      running_(context_.loop) {
    ready_.raise();
}

bool isolated_instance::is_library_unchanged() const {
    const auto bytes = support::read_regular_file(entry_.library, max_library_bytes);
    return bytes && *bytes == library_bytes_;
}

task<result<void>> isolated_instance::load(std::stop_token stop) {
    auto bytes = support::read_regular_file(entry_.library, max_library_bytes);
    if (!bytes)
        co_return fail("cannot load {}: {}; correct `use`, or build the plugin",
                       entry_.library.native(), bytes.error().message);
    library_bytes_ = std::move(*bytes);
    co_return co_await start_worker(true, stop);
}

// The file is preferred to the copy: $ORIGIN and debuggers need its path.
task<result<void>> isolated_instance::start_worker(bool from_file, std::stop_token stop) {
    worker_ = std::make_shared<worker_connection>(context_.log);
    started_ = clock::now();
    boundaries_at_start_ = context_.limits.size();
    running_.spawn(run_worker(worker_));

    const std::string setup =
        write_setup({entry_.name, entry_.library, entry_.sha256, entry_.isolation->memory_mb,
                     entry_.isolation->sandbox.has_value(), context_.limits});
    const std::string_view image = from_file ? std::string_view() : library_bytes_;
    const frame sent{frame_type::load, 0, {setup, image}};
    const progress_reader none;
    auto reply = co_await worker_->ask(sent, none, stop, clock::now() + creation_timeout);
    if (!reply)
        co_return fail("cannot load {}: it did not finish loading", entry_.library.native());
    if (!*reply)
        co_return failure{reply->error().message};
    if (from_file && !is_library_unchanged())
        co_return fail("cannot load {}: it changed while it was loading", entry_.library.native());
    auto described = read_description(std::move(**reply));
    if (!described)
        co_return described.error();
    description_ = std::move(*described);
    co_return result<void>();
}

task<call_result> isolated_instance::call(const entry_point& called, const request& texts,
                                          std::stop_token stop) {
    if (called.kind == BELAY_CALL_CREATE) {
        creation_ = called;
        settings_ = texts.payload;
    } else {
        restart_if_needed();
    }
    co_await ready_.wait(stop);
    call_result answer = co_await send(called, texts, stop);
    if (answer && called.kind == BELAY_CALL_CREATE)
        first_listing_ = *answer;
    co_return answer;
}

bool isolated_instance::is_down() {
    restart_if_needed();
    return restart_failed_;
}

task<void> isolated_instance::shut_down(std::stop_token stop) {
    closing_.request_stop();
    co_await ready_.wait();
    if (!worker_)
        co_return;
    worker_->end_input();
    co_await running_.join(stop, clock::now() + destruction_timeout);
    co_await running_.join(std::stop_token(), clock::now() + grace_period);
    worker_->kill("it was shut down");
    co_await running_.join();
}

task<void> isolated_instance::run_worker(std::shared_ptr<worker_connection> connection) {
    const process_options command = worker_command(entry_);
    co_await connection->run(command, context_.limits);
}

task<call_result> isolated_instance::send(const entry_point& called, const request& texts,
                                          std::stop_token stop) {
    if (stop.stop_requested())
        co_return call_failure{interruption_reason(called, stop)};
    const frame sent{frame_type::call,
                     0,
                     {called.name, texts.session, texts.payload},
                     called.kind,
                     called.non_blocking ? frame_flag::non_blocking : std::uint16_t{0}};
    const std::shared_ptr<worker_connection> connection =
        worker_; // A restart may replace it meanwhile.
    auto reply =
        co_await connection->ask(sent, texts.on_progress, stop, clock::now() + called.timeout);
    if (!reply)
        co_return call_failure{interruption_reason(called, stop), true};
    if (!*reply)
        co_return reply->error();
    co_return read_call_answer(called, std::move(**reply));
}

// Creating a plugin can add protected or hidden paths, and a running worker cannot be updated.
bool isolated_instance::needs_restart() const {
    return !worker_->is_alive() || boundaries_at_start_ != context_.limits.size();
}

void isolated_instance::restart_if_needed() {
    if (!ready_.raised() || !needs_restart())
        return;
    ready_.lower();
    running_.spawn(restart());
}

task<void> isolated_instance::restart() {
    const std::stop_token stop = closing_.get_token();
    if (!worker_->is_alive()) {
        const bool was_healthy = clock::now() - started_ > healthy_lifetime + longest_backoff;
        backoff_ =
            std::clamp(was_healthy ? first_backoff : 2 * backoff_, first_backoff, longest_backoff);
        co_await async::sleep(backoff_, stop);
    }
    worker_->kill("it was restarted");

    result<void> restarted = co_await start_worker(is_library_unchanged(), stop);
    if (restarted) {
        const request texts{"{}", settings_};
        const call_result created = co_await send(creation_, texts, stop);
        restarted =
            created ? check_same_risks(first_listing_, *created) : failure{created.error().message};
    }
    restart_failed_ = !restarted;
    if (!restarted)
        worker_->kill("its worker process did not start again: " + restarted.error().message);
    ready_.raise();
}

} // namespace belay::plugin
