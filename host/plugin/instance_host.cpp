#include "plugin/instance_host.hpp"

#include "plugin/answer.hpp"
#include "support/text/text.hpp"

namespace belay::plugin {
namespace {

constexpr std::size_t max_queued_logs = 4096;

instance_host& host_of(const belay_host* host) {
    return *static_cast<instance_host*>(host->context);
}

std::string_view view_of(belay_bytes bytes) {
    return bytes.data ? std::string_view(bytes.data, bytes.size) : std::string_view();
}

constexpr belay_log_v1 log_table{[](const belay_host* host, std::uint32_t level,
                                    belay_bytes message) {
    host_of(host).log(static_cast<log_level>(std::min(level, BELAY_LOG_ERROR)), view_of(message));
}};

constexpr belay_progress_v1 progress_table{
    [](const belay_host* host, belay_call_id call, belay_bytes message) {
        host_of(host).report_progress(call, view_of(message));
    }};

constexpr belay_stream_v1 stream_table{
    [](const belay_host* host, belay_call_id owner, belay_bytes request) {
        return host_of(host).streams().open(owner, view_of(request));
    },
    [](const belay_host* host, belay_stream_id stream, belay_bytes bytes) {
        host_of(host).streams().write(stream, view_of(bytes));
    },
    [](const belay_host* host, belay_stream_id stream, std::uint32_t timeout_ms,
       belay_chunk_receiver receive,
       void* user) { host_of(host).streams().read(stream, timeout_ms, receive, user); },
    [](const belay_host* host, belay_stream_id stream) { host_of(host).streams().close(stream); }};

const void* find_service(const belay_host*, const char* id, std::uint32_t revision) {
    const std::string_view name = id && revision == 1 ? id : "";
    if (name == BELAY_LOG_ID)
        return &log_table;
    if (name == BELAY_PROGRESS_ID)
        return &progress_table;
    return name == BELAY_STREAM_ID ? &stream_table : nullptr;
}

void complete_call(const belay_host* host, belay_call_id call, std::uint32_t status,
                   belay_bytes answer) {
    host_of(host).complete(call, status, view_of(answer));
}

belay_call_id next_call_id() {
    static belay_call_id last = BELAY_NO_CALL;
    return ++last;
}

} // namespace

instance_host::open_call::open_call(instance_host& host) : host_(host), id_(next_call_id()) {
    host_.streams_.begin_call(id_);
    const std::scoped_lock lock(host_.mutex_);
    host_.calls_.emplace(id_, this);
}

instance_host::open_call::~open_call() {
    host_.streams_.end_call(id_);
    const std::scoped_lock lock(host_.mutex_);
    host_.calls_.erase(id_);
}

std::optional<call_completion> instance_host::open_call::take_completion() {
    const std::scoped_lock lock(host_.mutex_);
    return std::exchange(completion_, std::nullopt);
}

std::optional<std::string> instance_host::open_call::take_progress() {
    const std::scoped_lock lock(host_.mutex_);
    return std::exchange(progress_, std::nullopt);
}

instance_host::instance_host(const executor& loop, net::http_client& http,
                             const sandbox::boundaries& limits, log_sink log)
    : abi_{this, complete_call, find_service}, streams_(loop, http, limits), log_(std::move(log)),
      loop_(loop) {}

void instance_host::complete(belay_call_id call, std::uint32_t status, std::string_view bytes) {
    call_completion given;
    if (status != BELAY_ANSWERED)
        given.bytes = support::shorten(bytes, max_message_bytes);
    else if (bytes.size() > max_answer_bytes)
        given.bytes = fmt::format("its answer is larger than {} MiB", max_answer_bytes >> 20);
    else
        given = {BELAY_ANSWERED, std::string(bytes)};

    std::unique_lock lock(mutex_);
    const auto found = calls_.find(call);
    if (found == calls_.end() || std::exchange(found->second->completed_, true))
        return;
    found->second->completion_ = std::move(given);
    lock.unlock();
    wake(call);
}

void instance_host::report_progress(belay_call_id call, std::string_view message) {
    std::unique_lock lock(mutex_);
    const auto found = calls_.find(call);
    if (found == calls_.end() || found->second->completed_)
        return;
    const bool is_first_unread = !found->second->progress_;
    found->second->progress_ = support::shorten(message, max_message_bytes);
    lock.unlock();
    if (is_first_unread)
        wake(call);
}

void instance_host::log(log_level level, std::string_view message) {
    std::unique_lock lock(mutex_);
    if (queued_logs_ == max_queued_logs)
        return;
    ++queued_logs_;
    lock.unlock();
    post([this, level, text = support::shorten(message, max_message_bytes)] {
        log_(level, text);
        const std::scoped_lock written(mutex_);
        --queued_logs_;
    });
}

void instance_host::post(std::function<void()> work) {
    const std::scoped_lock lock(mutex_);
    if (loop_)
        async::post(*loop_, [self = shared_from_this(), work = std::move(work)] {
            if (self->loop_) // Only the loop's thread changes it.
                work();
        });
}

void instance_host::wake(belay_call_id call) {
    const auto raise = [this, call] {
        // Only the loop's thread changes the table.
        if (const auto found = calls_.find(call); found != calls_.end())
            found->second->updated_.raise();
    };
    if (std::this_thread::get_id() == loop_thread_)
        raise();
    else
        post(raise);
}

task<void> instance_host::close() {
    co_await streams_.shut_down();
    const std::scoped_lock lock(mutex_);
    loop_.reset();
}

} // namespace belay::plugin
