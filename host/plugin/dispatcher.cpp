#include "plugin/dispatcher.hpp"

#include "async/blocking.hpp"
#include "plugin/crash_report.hpp"

namespace belay::plugin {
namespace {

constexpr std::size_t max_threads_per_queue = 256;

belay_bytes bytes_of(std::string_view text) {
    return {text.data(), text.size()};
}

} // namespace

dispatcher::dispatcher(std::string name, const belay_plugin_v1& functions,
                       std::shared_ptr<instance_host> host)
    : name_(std::move(name)), functions_(functions), host_(std::move(host)) {}

void dispatcher::start_inline(const call& request) {
    const crash_context running(name_);
    enter(request);
}

void dispatcher::start_on_pool(const call& request) {
    call_queue& chosen = request.kind == BELAY_CALL_TOOL ? tools_ : others_;
    const std::scoped_lock lock(mutex_);
    if (chosen.threads < max_threads_per_queue && add_thread([this, &chosen] { serve(chosen); }))
        ++chosen.threads;
    chosen.waiting.push_back({request.id, request.kind, std::string(request.name),
                              std::string(request.session), std::string(request.payload)});
}

bool dispatcher::dequeue(belay_call_id id) {
    const auto is_that_call = [id](const auto& waiting) { return waiting.id == id; };
    const std::scoped_lock lock(mutex_);
    return std::erase_if(tools_.waiting, is_that_call) > 0 ||
           std::erase_if(others_.waiting, is_that_call) > 0;
}

void dispatcher::cancel(belay_call_id id) {
    const std::scoped_lock lock(mutex_);
    if (instance_)
        add_thread([this, id] { functions_.cancel(*instance_, id); });
}

void dispatcher::destroy(std::function<void()> done) {
    const std::scoped_lock lock(mutex_);
    on_destroyed_ = std::move(done);
    add_thread([] {});
}

void dispatcher::enter(const call& request) noexcept {
    const belay_call raw{request.id,
                         request.kind,
                         0,
                         bytes_of(request.name),
                         bytes_of(request.session),
                         bytes_of(request.payload)};
    try {
        if (request.kind != BELAY_CALL_CREATE)
            return functions_.start(*instance_, &raw);
        void* made = functions_.create(host_->abi(), &raw);
        const std::scoped_lock lock(mutex_);
        instance_ = made;
        host_->post([self = shared_from_this()] { self->created_.raise(); });
    } catch (...) {
        host_->complete(request.id, BELAY_FAILED, "an exception escaped from the plugin");
    }
}

void dispatcher::serve(call_queue& served) {
    std::unique_lock lock(mutex_);
    while (!served.waiting.empty()) {
        const queued_call next = std::move(served.waiting.front());
        served.waiting.pop_front();
        lock.unlock();
        enter({next.id, next.kind, next.name, next.session, next.payload});
        lock.lock();
    }
    --served.threads;
}

// The caller holds the lock. After `destroy`, the last thread to finish destroys the instance. If
// no thread can be started, a queued call ends at its deadline.
bool dispatcher::add_thread(std::function<void()> work) {
    try {
        async::run_on_pool([this, self = shared_from_this(), work = std::move(work)] {
            const crash_context running(name_);
            work();
            std::unique_lock lock(mutex_);
            if (--threads_ > 0 || !on_destroyed_)
                return;
            lock.unlock();
            if (instance_)
                functions_.destroy(*instance_);
            host_->post(on_destroyed_);
        });
    } catch (const std::system_error&) {
        return false;
    }
    ++threads_;
    return true;
}

} // namespace belay::plugin
