#include "plugin/worker.hpp"

#include "async/busy_wait.hpp"
#include "async/watched.hpp"
#include "net/http_client.hpp"
#include "plugin/frame.hpp"
#include "plugin/local_instance.hpp"
#include "support/json/json_text.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

namespace belay::plugin {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t thread_stack_bytes = std::size_t{2} << 20; // Stacks count against the cap.
constexpr std::chrono::hours no_deadline{24 * 365};              // The host enforces deadlines.

json::value texts_of(const std::vector<fs::path>& paths) {
    return json::value_from(std::vector<std::string>(paths.begin(), paths.end()));
}

std::vector<fs::path> paths_in(const json::object& fields, std::string_view key) {
    const auto texts = field_or<std::vector<std::string>>(fields, key);
    return {texts.begin(), texts.end()};
}

worker_setup read_setup(std::string_view text) {
    const json::object fields = json::parse(text).as_object();
    return {field_or<std::string>(fields, "name"),
            text_field(fields, "library"),
            field_or<std::string>(fields, "sha256"),
            field_or<std::int64_t>(fields, "memory_mb"),
            field_or<bool>(fields, "confined"),
            {text_field(fields, "workspace"), paths_in(fields, "protected"),
             paths_in(fields, "private"), field_or<std::vector<std::string>>(fields, "hidden")}};
}

void cap_memory([[maybe_unused]] std::int64_t megabytes) {
#ifndef BELAY_SANITIZED // A sanitizer's shadow memory exceeds any cap.
    // Unlike RLIMIT_AS, this ignores address space that is only reserved, as Go's is.
    const rlim_t bytes = static_cast<rlim_t>(megabytes) << 20;
    const rlimit cap{bytes, bytes};
    ::setrlimit(RLIMIT_DATA, &cap);
#endif

    pthread_attr_t threads;
    ::pthread_attr_init(&threads);
    ::pthread_attr_setstacksize(&threads, thread_stack_bytes);
    ::pthread_setattr_default_np(&threads);
    ::pthread_attr_destroy(&threads);

    // Exit rather than throw: a plugin that caught bad_alloc would keep its memory and fail every
    // later call.
    std::set_new_handler([] {
        std::fputs("out of memory; the manifest's `memory_mb` sets the cap\n", stderr);
        std::_Exit(EXIT_FAILURE);
    });
}

/// A confined plugin cannot reach the state folder, so its private folder is in the sandbox.
std::string with_folder_in_sandbox(std::string_view session) {
    json::object fields = *support::parse_json_object(session, 2 * support::max_json_depth);
    if (fields.contains("directory")) {
        const fs::path folder =
            fs::temp_directory_path() / "belay" / text_field(fields, "session_id");
        fs::create_directories(folder);
        fields["directory"] = folder.native();
    }
    return support::to_json_text(fields);
}

class worker {
public:
    explicit worker(const executor& loop)
        : loop_(loop), input_(loop, support::descriptor(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3))),
          output_(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)), calls_(loop) {
        // Keep the plugin's own standard input and output away from the frames.
        ::dup2(support::descriptor(::open("/dev/null", O_RDONLY | O_CLOEXEC)).get(), STDIN_FILENO);
        ::dup2(STDERR_FILENO, STDOUT_FILENO);
    }

    task<void> serve() {
        frame_reader frames;
        std::string block(65536, '\0');
        for (ssize_t count = -1; count != 0;) {
            co_await input_.readable(std::stop_token());
            count = ::read(input_.get(), block.data(), block.size());
            frames.feed({block.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))});
            while (const std::optional<frame> next = *frames.next())
                take(*next);
        }
        for (const auto& [id, cancel] : running_)
            cancel.request_stop();
        co_await calls_.join();
        if (plugin_)
            co_await plugin_->shut_down(std::stop_token());
    }

private:
    void take(const frame& received) {
        const auto& [first, session, payload] = received.texts;
        if (received.type == frame_type::load) {
            calls_.spawn(load(received.id, read_setup(first), std::string(received.texts[1])));
        } else if (received.type == frame_type::call) {
            entry_point called{received.number, std::string(first),
                               (received.flags & frame_flag::non_blocking) != 0, no_deadline};
            calls_.spawn(
                call(received.id, std::move(called),
                     setup_.is_confined ? with_folder_in_sandbox(session) : std::string(session),
                     std::string(payload), running_[received.id].get_token()));
        } else if (const auto found = running_.find(received.id); found != running_.end()) {
            found->second.request_stop();
        }
    }

    task<void> load(std::uint64_t id, worker_setup setup, std::string image) {
        setup_ = std::move(setup);
        cap_memory(setup_.memory_mb);
        const log_sink log = [this](log_level level, std::string_view message) {
            send({frame_type::log, 0, {message}, static_cast<std::uint32_t>(level)});
        };
        plugin_.emplace(setup_.name, setup_.library, setup_.sha256,
                        instance_context{loop_, http_, setup_.limits, log}, std::move(image));
        const result<void> loaded = co_await plugin_->load(std::stop_token());
        if (loaded)
            send({frame_type::answered, id, {write_description(plugin_->description())}});
        else
            send({frame_type::failed, id, {loaded.error().message}});
    }

    task<void> call(std::uint64_t id, entry_point called, std::string session, std::string payload,
                    std::stop_token stop) {
        const request texts{session, payload, [this, id](std::string_view message) {
                                send({frame_type::progress, id, {message}});
                            }};
        const call_result answer = co_await plugin_->call(called, texts, stop);
        running_.erase(id);
        if (answer)
            co_return send({frame_type::answered, id, {support::to_json_text(*answer)}});
        const auto& [message, cut_off, abandoned] = answer.error();
        const int flags =
            (cut_off ? frame_flag::cut_off : 0) | (abandoned ? frame_flag::abandoned : 0);
        send({frame_type::failed, id, {message}, 0, static_cast<std::uint16_t>(flags)});
    }

    void send(const frame& sent) {
        std::string bytes;
        append_frame(bytes, sent);
        if (!support::write_all(output_.get(), bytes)) // The host is gone.
            std::_Exit(EXIT_FAILURE);
    }

    executor loop_;
    async::watched input_;
    support::descriptor output_;
    net::http_client http_;
    worker_setup setup_;
    std::optional<local_instance> plugin_;
    async::task_group calls_;
    std::map<std::uint64_t, std::stop_source> running_;
};

} // namespace

std::string write_setup(const worker_setup& setup) {
    return support::to_json_text(json::object{{"name", setup.name},
                                              {"library", setup.library.native()},
                                              {"sha256", setup.sha256},
                                              {"memory_mb", setup.memory_mb},
                                              {"confined", setup.is_confined},
                                              {"workspace", setup.limits.workspace.native()},
                                              {"protected", texts_of(setup.limits.protected_paths)},
                                              {"private", texts_of(setup.limits.private_paths)},
                                              {"hidden", json::value_from(setup.limits.hidden)}});
}

task<void> serve_as_worker() {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL); // A plugin stuck on the loop would not see its input end.
    async::disable_busy_wait();         // The host spins already, and the plugin needs a core too.
    const executor loop = co_await asio::this_coro::executor;
    worker serving(loop);
    co_await serving.serve();
}

} // namespace belay::plugin
