#include "plugin/stream_service.hpp"

#include "plugin/stream_channel.hpp"
#include "plugin/stream_request.hpp"
#include "process/child.hpp"
#include "support/json/json_text.hpp"

#include <atomic>
#include <set>
#include <thread>

namespace belay::plugin {
namespace {

using channel_pointer = std::shared_ptr<stream_channel>;

std::size_t max_children = SIZE_MAX;

task<void> serve_process(channel_pointer channel, process_options options,
                         const sandbox::boundaries& limits) {
    process::child_pipes pipes;
    pipes.next_input = std::bind_front(&stream_channel::next_input, channel);
    pipes.wait_for_room = std::bind_front(&stream_channel::wait_for_room, channel);
    pipes.deliver = [&channel](process::child_output kind, std::string bytes) {
        const bool is_error = kind == process::child_output::error;
        channel->deliver(is_error ? BELAY_CHUNK_STDERR : BELAY_CHUNK_DATA, std::move(bytes));
    };
    const auto end = co_await process::run_child(options, limits, pipes, channel->stop_token());
    if (end)
        channel->deliver(
            BELAY_CHUNK_END,
            fmt::format(R"({{"{}":{}}})", end->signalled ? "signal" : "exit_code", end->number));
    else
        channel->deliver(BELAY_CHUNK_FAILED, end.error().message);
}

std::string head_of(const net::http_reply& reply) {
    return support::to_json_text(
        json::object{{"status", reply.status()}, {"headers", json::value_from(reply.headers())}});
}

task<void> serve_http(channel_pointer channel, net::http_request request,
                      net::http_client& client) {
    const std::stop_token stop = channel->stop_token();
    const std::string body = co_await channel->whole_input(stop);
    if (channel->is_closed())
        co_return;
    request.body.emplace_back(body);
    auto reply = co_await client.send(request, stop);
    if (!reply) {
        channel->deliver(BELAY_CHUNK_FAILED, reply.error().message);
        co_return;
    }
    channel->deliver(BELAY_CHUNK_HEAD, head_of(*reply));
    while (true) {
        co_await channel->wait_for_room(stop);
        const auto bytes = co_await reply->read_some(stop);
        if (!bytes) {
            channel->deliver(BELAY_CHUNK_FAILED, bytes.error().message);
            co_return;
        }
        if (bytes->empty())
            break;
        channel->deliver(BELAY_CHUNK_DATA, std::string(*bytes));
    }
    channel->deliver(BELAY_CHUNK_END, "{}");
}

} // namespace

void limit_children(std::size_t at_once) {
    max_children = at_once;
}

struct stream_service::state {
    struct owned_stream {
        belay_call_id owner;
        channel_pointer channel;
    };

    executor loop;
    net::http_client& http;
    const sandbox::boundaries& limits;
    async::task_group sources{loop};
    const std::thread::id loop_thread = std::this_thread::get_id();

    std::size_t children = 0; ///< Those owned by calls. An instance's own children are not limited.
    async::flag child_ended{};

    std::mutex mutex{};
    std::set<belay_call_id> owners{BELAY_NO_CALL}; ///< Empty once it is shut down.
    std::map<belay_stream_id, owned_stream> streams{};

    channel_pointer find(belay_stream_id id) {
        const std::scoped_lock lock(mutex);
        const auto found = streams.find(id);
        return found == streams.end() ? nullptr : found->second.channel;
    }

    task<void> serve_process_when_allowed(channel_pointer channel, process_options options) {
        const std::stop_token stop = channel->stop_token();
        while (children >= max_children && !stop.stop_requested()) {
            child_ended.lower();
            co_await child_ended.wait(stop);
        }
        if (stop.stop_requested())
            co_return;
        ++children;
        co_await serve_process(channel, std::move(options), limits);
        --children;
        child_ended.raise();
    }

    void start(belay_call_id owner, const channel_pointer& channel,
               const result<stream_request>& request) {
        if (!request)
            channel->deliver(BELAY_CHUNK_FAILED, request.error().message);
        else if (const auto* process = std::get_if<process_options>(&*request))
            sources.spawn(owner == BELAY_NO_CALL ? serve_process(channel, *process, limits)
                                                 : serve_process_when_allowed(channel, *process));
        else
            sources.spawn(serve_http(channel, std::get<net::http_request>(*request), http));
    }

    /// Closing under the lock means that no thread still posts to the loop after a shut-down.
    template <class Predicate>
    void close_if(Predicate is_chosen) {
        std::erase_if(streams, [&](const auto& stream) {
            if (!is_chosen(stream.second))
                return false;
            stream.second.channel->close();
            return true;
        });
    }

    void close_all() {
        const std::scoped_lock lock(mutex);
        owners.clear();
        close_if([](const owned_stream&) { return true; });
    }
};

stream_service::stream_service(executor loop, net::http_client& http,
                               const sandbox::boundaries& limits)
    : state_(new state{std::move(loop), http, limits}) {}

stream_service::~stream_service() = default;

belay_stream_id stream_service::open(belay_call_id owner, std::string_view request) {
    static std::atomic<belay_stream_id> last_id = 0;
    const belay_stream_id id = ++last_id;
    auto parsed = parse_stream_request(request);

    const std::scoped_lock lock(state_->mutex);
    if (!state_->owners.contains(owner))
        return id;
    const auto channel = std::make_shared<stream_channel>(state_->loop);
    state_->streams.emplace(id, state::owned_stream{owner, channel});
    async::post(state_->loop, [self = state_.get(), owner, channel, parsed = std::move(parsed)] {
        if (!channel->is_closed()) // An open channel implies that the service still exists.
            self->start(owner, channel, parsed);
    });
    return id;
}

void stream_service::write(belay_stream_id stream, std::string_view bytes) {
    if (const channel_pointer channel = state_->find(stream))
        channel->write(bytes);
}

void stream_service::read(belay_stream_id stream, std::uint32_t timeout_ms,
                          belay_chunk_receiver receive, void* user) {
    stream_chunk next{BELAY_CHUNK_FAILED, "the stream is closed, or its owner has ended"};
    if (std::this_thread::get_id() == state_->loop_thread)
        next.bytes = "a non_blocking entry cannot read a stream";
    else if (const channel_pointer channel = state_->find(stream))
        next = channel->read(timeout_ms);
    if (next.is_last())
        close(stream);
    receive(user, next.kind, {next.bytes.data(), next.bytes.size()});
}

void stream_service::close(belay_stream_id stream) {
    const std::scoped_lock lock(state_->mutex);
    if (const auto gone = state_->streams.extract(stream))
        gone.mapped().channel->close();
}

void stream_service::begin_call(belay_call_id call) {
    const std::scoped_lock lock(state_->mutex);
    if (!state_->owners.empty())
        state_->owners.insert(call);
}

void stream_service::end_call(belay_call_id call) {
    const std::scoped_lock lock(state_->mutex);
    if (state_->owners.erase(call) > 0)
        state_->close_if(
            [call](const state::owned_stream& stream) { return stream.owner == call; });
}

task<void> stream_service::shut_down() {
    state_->close_all();
    co_await state_->sources.join();
}

} // namespace belay::plugin
