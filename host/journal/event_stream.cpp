#include "journal/event_stream.hpp"

#include "support/json/json_text.hpp"

#include <fmt/chrono.h>

namespace belay::journal {
namespace {

std::string timestamp() {
    using namespace std::chrono;
    const auto now = system_clock::now();
    return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(system_clock::to_time_t(now)),
                       duration_cast<milliseconds>(now.time_since_epoch()).count() % 1000);
}

} // namespace

event_stream::event_stream(std::string session_id, const secret_mask& secrets, chain_end after)
    : session_id_(std::move(session_id)), secrets_(secrets), chain_(std::move(after)) {}

void event_stream::emit(event_type type, json::object fields) {
    release_text(held_text_.size());
    publish(type, std::move(fields), true);
}

void event_stream::announce(event_type type, json::object fields) {
    publish(type, std::move(fields), false);
}

void event_stream::announce_text(std::string_view text) {
    held_text_ = secrets_.masked(std::move(held_text_.append(text)));
    release_text(held_text_.size() - secrets_.undecided_tail(held_text_));
}

void event_stream::release_text(std::size_t size) {
    if (size == 0)
        return;
    announce(event_type::text_delta, {{"text", held_text_.substr(0, size)}});
    held_text_.erase(0, size);
}

void event_stream::publish(event_type type, json::object fields, bool stored) {
    secrets_.apply(fields);
    secrets_.mask_event(type, fields);
    json::object whole(fields.size() + 6);
    whole["type"] = name_of(type);
    whole["session_id"] = session_id_;
    if (stored)
        whole["seq"] = chain_.next_seq++;
    whole["time"] = timestamp();
    for (auto& field : fields)
        whole.emplace(field.key(), std::move(field.value()));
    if (stored)
        whole["prev"] = chain_.head.empty() ? json::value() : json::value(chain_.head);

    std::string line = support::to_json_text(whole);
    if (stored) {
        chain_.head = seal(line);
        whole["hash"] = chain_.head;
    }
    for (const reader& read : readers_)
        read({type, whole, line, stored});
}

} // namespace belay::journal
