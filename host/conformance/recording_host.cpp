#include "conformance/recording_host.hpp"

#include "net/http_client.hpp"
#include "plugin/answer.hpp"
#include "support/text/text.hpp"

#include <condition_variable>
#include <deque>

namespace belay::conformance {
namespace {

struct issued_call {
    const recording_host* host;
    std::string label;
    std::optional<plugin::call_completion> completion;
};

/// The calls of all hosts, to distinguish a completion through the wrong host from a missing one.
struct call_registry {
    std::mutex mutex;
    std::condition_variable changed;
    std::deque<issued_call> calls; // A call's id is its index plus 1.
    std::vector<const recording_host*> hosts;
};

call_registry& registry() {
    static call_registry& never_destroyed = *new call_registry;
    return never_destroyed;
}

} // namespace

/// The ABI's functions.
struct recording_host::functions {
    recording_host& self;
    std::string_view name;

    functions(const belay_host* host, std::string_view called)
        : self(*static_cast<recording_host*>(host->context)), name(called) {
        if (self.has_expired_)
            self.found_->report_violation(
                rule::closing,
                fail("it called the host's `{}` after `destroy` had returned; `destroy` must end "
                     "the instance's threads first",
                     name));
    }

    void misused(std::string_view how) const {
        self.found_->report_violation(rule::conduct,
                                      fail("it called the host's `{}` {}", name, how));
    }

    std::string_view bytes(belay_bytes given) const {
        if (!given.data && given.size > 0)
            misused("with a size and null data; `data` may be null only when `size` is 0");
        return given.data ? std::string_view(given.data, given.size) : std::string_view();
    }

    void expect_text(belay_bytes given) const {
        const std::string text(bytes(given));
        if (support::valid_utf8(text) != text)
            misused("with a message that is not valid UTF-8, which all text must be");
    }

    /// The caller holds the registry's lock.
    issued_call* find_call(belay_call_id id) const {
        if (id == BELAY_NO_CALL || id > registry().calls.size()) {
            misused("with an id that names no call; pass the `id` of the belay_call");
            return nullptr;
        }
        issued_call& call = registry().calls[id - 1];
        if (call.host != &self)
            misused("through another instance's belay_host; each instance must keep the one that "
                    "its `create` got");
        return &call;
    }

    static void complete(const belay_host* host, belay_call_id id, std::uint32_t status,
                         belay_bytes answer) {
        const functions called(host, "complete");
        if (status != BELAY_ANSWERED && status != BELAY_FAILED)
            called.misused("with a status that is neither BELAY_ANSWERED nor BELAY_FAILED");
        std::string bytes(called.bytes(answer).substr(0, plugin::max_answer_bytes + 1));
        const std::scoped_lock lock(registry().mutex);
        issued_call* call = called.find_call(id);
        if (call && call->completion)
            called.self.found_->report_violation(
                rule::completion,
                fail("it completed {} twice; each call needs exactly one completion", call->label));
        else if (call)
            call->completion = {status, std::move(bytes)};
        registry().changed.notify_all();
    }

    static void log(const belay_host* host, std::uint32_t level, belay_bytes message) {
        const functions called(host, "write");
        if (level > BELAY_LOG_ERROR)
            called.misused("with a level that is none of BELAY_LOG_*");
        called.expect_text(message);
    }

    static void report(const belay_host* host, belay_call_id id, belay_bytes message) {
        const functions called(host, "report");
        called.expect_text(message);
        const std::scoped_lock lock(registry().mutex);
        if (const issued_call* call = called.find_call(id); call && call->completion)
            called.self.found_->report_violation(
                rule::completion,
                fail("it reported progress on {} after completing it; the completion must "
                     "come last",
                     call->label));
    }

    static belay_stream_id open(const belay_host* host, belay_call_id owner, belay_bytes request) {
        const functions called(host, "open");
        called.self.has_opened_a_stream_ = true;
        return called.self.streams_->open(owner, called.bytes(request));
    }

    static void write(const belay_host* host, belay_stream_id stream, belay_bytes bytes) {
        const functions called(host, "write");
        called.self.streams_->write(stream, called.bytes(bytes));
    }

    static void read(const belay_host* host, belay_stream_id stream, std::uint32_t timeout_ms,
                     belay_chunk_receiver receive, void* user) {
        const functions called(host, "read");
        if (!is_in_non_blocking_entry)
            return called.self.streams_->read(stream, timeout_ms, receive, user);
        constexpr std::string_view why = "a non_blocking entry cannot read a stream";
        called.misused("from a non_blocking entry, which runs on the host's event loop and must "
                       "read no stream");
        receive(user, BELAY_CHUNK_FAILED, {why.data(), why.size()});
    }

    static void close(const belay_host* host, belay_stream_id stream) {
        functions(host, "close").self.streams_->close(stream);
    }

    static const void* find_service(const belay_host* host, const char* id,
                                    std::uint32_t revision) {
        static constexpr belay_log_v1 log_table{log};
        static constexpr belay_progress_v1 progress_table{report};
        static constexpr belay_stream_v1 stream_table{open, write, read, close};
        static const std::map<std::string_view, const void*> tables{
            {BELAY_LOG_ID, &log_table},
            {BELAY_PROGRESS_ID, &progress_table},
            {BELAY_STREAM_ID, &stream_table}};

        const functions called(host, "find_service");
        if (!id)
            called.misused("with a null id; pass a service's id");
        const auto found = tables.find(id && revision == 1 ? id : "");
        return called.self.offers_services_ && found != tables.end() ? found->second : nullptr;
    }
};

recording_host& recording_host::make(std::shared_ptr<findings> found, sandbox::boundaries limits,
                                     bool offers_services) {
    auto* made = new recording_host(std::move(found), std::move(limits), offers_services);
    registry().hosts.push_back(made);
    return *made;
}

recording_host::recording_host(std::shared_ptr<findings> found, sandbox::boundaries limits,
                               bool offers_services)
    : abi_{this, functions::complete, functions::find_service}, found_(std::move(found)),
      limits_(std::move(limits)), offers_services_(offers_services) {
    std::promise<void> ready;
    const std::future<void> is_ready = ready.get_future();
    loop_thread_ = std::thread([this, ready = std::move(ready)]() mutable {
        async::run_loop([&] { return serve_streams(ready); });
    });
    is_ready.wait();
}

task<void> recording_host::serve_streams(std::promise<void>& ready) {
    loop_ = co_await asio::this_coro::executor;
    net::http_client http;
    streams_.emplace(*loop_, http, limits_);
    ready.set_value();
    co_await closing_.wait();
    co_await streams_->shut_down();
}

void recording_host::run_on_loop(const std::function<void()>& work) {
    const auto job = std::make_shared<std::packaged_task<void()>>(work);
    const std::future<void> done = job->get_future();
    async::post(*loop_, [job] { (*job)(); });
    done.wait();
}

belay_call_id recording_host::open_call(std::string label) {
    std::unique_lock lock(registry().mutex);
    registry().calls.push_back({this, std::move(label)});
    const belay_call_id id = registry().calls.size();
    lock.unlock();
    run_on_loop([&] { streams_->begin_call(id); });
    return id;
}

std::optional<plugin::call_completion> recording_host::completion_of(belay_call_id call,
                                                                     clock::duration timeout) {
    std::unique_lock lock(registry().mutex);
    const issued_call& record = registry().calls.at(call - 1);
    registry().changed.wait_for(lock, timeout, [&] { return record.completion.has_value(); });
    return record.completion;
}

void recording_host::end_streams_of(belay_call_id call) {
    run_on_loop([&] { streams_->end_call(call); });
}

void recording_host::shut_down() {
    if (!loop_thread_.joinable())
        return;
    run_on_loop([this] { closing_.raise(); });
    loop_thread_.join();
}

} // namespace belay::conformance
