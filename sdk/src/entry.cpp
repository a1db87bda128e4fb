// The C function table over belay::instance. No exception gets past this file.
#include <belay/plugin.hpp>

#include "bytes.hpp"

#include <memory>
#include <mutex>

namespace belay {
namespace {

// Each plugin library has its own copy of the SDK, and so of this.
const plugin_definition* the_definition = nullptr;

/// Completes the call with what `work` returns, or fails it with what `work` throws.
template <class Work>
void complete_with(const belay_host& host, belay_call_id call, const Work& work) noexcept {
    try {
        host.complete(&host, call, BELAY_ANSWERED, detail::to_bytes(json::serialize(work())));
    } catch (const std::exception& error) {
        host.complete(&host, call, BELAY_FAILED, detail::to_bytes(error.what()));
    } catch (...) {
        host.complete(&host, call, BELAY_FAILED, detail::to_bytes("an unknown exception"));
    }
}

} // namespace

class running_instance {
public:
    running_instance(const belay_host& host, const belay_call& creation)
        : host_(host), instance_(host, creation) {}

    const json::object& set_up() {
        the_definition->setup(instance_);
        return instance_.listing_;
    }

    void start(const belay_call& call) noexcept {
        complete_with(host_, call.id, [&] {
            const instance::entry_key key(call.kind, detail::to_view(call.name));
            return instance_.entries_.at(key)(host_, call, track(call.id));
        });
        const std::scoped_lock lock(mutex_);
        running_.erase(call.id);
    }

    void cancel(belay_call_id call) noexcept {
        std::unique_lock lock(mutex_);
        const auto found = running_.find(call);
        if (found == running_.end())
            return;
        std::stop_source source = found->second;
        lock.unlock(); // Stop callbacks run plugin code, so do not hold the lock.
        source.request_stop();
    }

private:
    std::stop_token track(belay_call_id call) {
        const std::scoped_lock lock(mutex_);
        return running_[call].get_token();
    }

    const belay_host& host_;
    instance instance_;
    std::mutex mutex_;
    std::map<belay_call_id, std::stop_source> running_;
};

namespace {

belay_bytes describe() noexcept {
    // The schema is spliced in as text, so that the host is the one to report a mistake in it.
    static const std::string description =
        "{\"name\":" + json::serialize(the_definition->name) +
        ",\"version\":" + json::serialize(the_definition->version) +
        ",\"description\":" + json::serialize(the_definition->description) +
        R"(,"makes_directory":true,"config_schema":)" + std::string(the_definition->config_schema) +
        "}";
    return detail::to_bytes(description);
}

void* create(const belay_host* host, const belay_call* call) noexcept {
    std::unique_ptr<running_instance> created;
    complete_with(*host, call->id, [&] {
        created = std::make_unique<running_instance>(*host, *call);
        return created->set_up();
    });
    return created.release();
}

constexpr belay_plugin_v1 plugin_table{
    .describe = describe,
    .create = create,
    .start = [](void* self,
                const belay_call* call) { static_cast<running_instance*>(self)->start(*call); },
    .cancel = [](void* self,
                 belay_call_id call) { static_cast<running_instance*>(self)->cancel(call); },
    .destroy = [](void* self) { delete static_cast<running_instance*>(self); },
};

const void* find_interface(const char* id, std::uint32_t revision) noexcept {
    return std::string_view(id) == BELAY_PLUGIN_ID && revision == 1 ? &plugin_table : nullptr;
}

} // namespace

const belay_entry* detail::entry_for(const plugin_definition& definition) {
    static const belay_entry entry = [&] {
        the_definition = &definition;
        return belay_entry{BELAY_ABI_VERSION, 0, find_interface};
    }();
    return &entry;
}

} // namespace belay
