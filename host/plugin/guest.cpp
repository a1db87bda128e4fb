#include "plugin/guest.hpp"

#include "async/blocking.hpp"
#include "plugin/crash_note.hpp"

namespace belay::plugin {
namespace {

constexpr std::size_t max_threads_in_lane = 256;

belay_bytes bytes_of(std::string_view text) {
    return {text.data(), text.size()};
}

} // namespace

guest::guest(std::string name, const belay_plugin_v1& functions, std::shared_ptr<host_port> port)
    : name_(std::move(name)), functions_(functions), port_(std::move(port)) {}

void guest::start_inline(const call& request) {
    const crash_suspect running(name_);
    enter(request);
}

void guest::start_on_pool(const call& request) {
    lane& chosen = request.kind == BELAY_CALL_TOOL ? tools_ : others_;
    const std::scoped_lock lock(mutex_);
    if (chosen.threads < max_threads_in_lane && add_thread([this, &chosen] { serve(chosen); }))
        ++chosen.threads;
    chosen.waiting.push_back({request.id, request.kind, std::string(request.name),
                              std::string(request.session), std::string(request.payload)});
}

bool guest::withdraw(belay_call_id id) {
    const auto is_that_call = [id](const auto& waiting) { return waiting.id == id; };
    const std::scoped_lock lock(mutex_);
    return std::erase_if(tools_.waiting, is_that_call) > 0 ||
           std::erase_if(others_.waiting, is_that_call) > 0;
}

void guest::cancel(belay_call_id id) {
    const std::scoped_lock lock(mutex_);
    if (instance_)
        add_thread([this, id] { functions_.cancel(*instance_, id); });
}

void guest::destroy(std::function<void()> done) {
    const std::scoped_lock lock(mutex_);
    on_destroyed_ = std::move(done);
    add_thread([] {});
}

void guest::enter(const call& request) noexcept {
    const belay_call raw{request.id,
                         request.kind,
                         0,
                         bytes_of(request.name),
                         bytes_of(request.session),
                         bytes_of(request.payload)};
    try {
        if (request.kind != BELAY_CALL_CREATE)
            return functions_.start(*instance_, &raw);
        void* made = functions_.create(port_->abi(), &raw);
        const std::scoped_lock lock(mutex_);
        instance_ = made;
        port_->post([self = shared_from_this()] { self->created_.raise(); });
    } catch (...) {
        port_->complete(request.id, BELAY_FAILED, "an exception escaped from the plugin");
    }
}

void guest::serve(lane& served) {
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

// Needs the lock. The last thread to leave an instance that is to be destroyed destroys it.
// If the system has no thread to give, a waiting call ends at its deadline.
bool guest::add_thread(std::function<void()> work) {
    try {
        async::run_on_pool([this, self = shared_from_this(), work = std::move(work)] {
            const crash_suspect running(name_);
            work();
            std::unique_lock lock(mutex_);
            if (--threads_ > 0 || !on_destroyed_)
                return;
            lock.unlock();
            if (instance_)
                functions_.destroy(*instance_);
            port_->post(on_destroyed_);
        });
    } catch (const std::system_error&) {
        return false;
    }
    ++threads_;
    return true;
}

} // namespace belay::plugin
