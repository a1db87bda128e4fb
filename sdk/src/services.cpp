#include <belay/services.hpp>

#include "bytes.hpp"

#include <algorithm>
#include <utility>

namespace belay {
namespace {

template <class Table>
const Table* find_service(const belay_host* host, const char* id) {
    return static_cast<const Table*>(host->find_service(host, id, 1));
}

} // namespace

void services::log(log_level level, std::string_view message) const {
    if (const auto* table = find_service<belay_log_v1>(host_, BELAY_LOG_ID))
        table->write(host_, static_cast<std::uint32_t>(level), detail::to_bytes(message));
}

void services::progress(std::string_view message) const {
    if (const auto* table = find_service<belay_progress_v1>(host_, BELAY_PROGRESS_ID))
        table->report(host_, owner_, detail::to_bytes(message));
}

stream::stream(const services& owner, const json::object& request)
    : host_(owner.host_), table_(find_service<belay_stream_v1>(host_, BELAY_STREAM_ID)) {
    if (table_)
        id_ = table_->open(host_, owner.owner_, detail::to_bytes(json::serialize(request)));
}

stream::stream(stream&& other) noexcept
    : host_(other.host_), table_(std::exchange(other.table_, nullptr)), id_(other.id_) {}

void stream::write(std::string_view bytes) const {
    if (table_ && !bytes.empty())
        table_->write(host_, id_, detail::to_bytes(bytes));
}

void stream::end_input() const {
    if (table_)
        table_->write(host_, id_, {});
}

stream::chunk stream::read(std::optional<std::chrono::milliseconds> timeout) const {
    if (!table_)
        return {part::failed, "this host offers no child processes or HTTP"};
    const std::uint32_t timeout_ms =
        timeout ? std::clamp<std::int64_t>(timeout->count(), 0, BELAY_WAIT_FOREVER - 1)
                : BELAY_WAIT_FOREVER;
    const auto receive = [](void* user, std::uint32_t kind, belay_bytes bytes) noexcept {
        *static_cast<chunk*>(user) = {static_cast<part>(kind), std::string(detail::to_view(bytes))};
    };
    chunk next;
    table_->read(host_, id_, timeout_ms, receive, &next);
    return next;
}

void stream::close() const {
    if (table_)
        table_->close(host_, id_);
}

} // namespace belay
