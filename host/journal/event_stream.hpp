// A session's events. The terminal, the journal, observers and the model's history all read these.
#pragma once

#include "journal/chain.hpp"
#include "journal/secret_mask.hpp"

#include <functional>

namespace belay::journal {

/// Valid while a reader runs.
struct event {
    event_type type;
    const json::object& fields; ///< All of them, `type` too.
    std::string_view line;      ///< The same as JSON, with no line end.
    bool stored;
};

/// Stamps, masks and chains each event, and hands it to every reader in turn. Loop thread only.
class event_stream {
public:
    using reader = std::function<void(const event&)>;

    /// `secrets` must outlive the stream.
    event_stream(std::string session_id, const secret_mask& secrets, chain_end after = {});

    const std::string& session_id() const { return session_id_; }
    const secret_mask& secrets() const { return secrets_; }

    /// A reader must not emit.
    void subscribe(reader read) { readers_.push_back(std::move(read)); }

    /// An event for the journal.
    void emit(event_type type, json::object fields);

    /// An event for live readers only. It has no `seq` and no `hash`.
    void announce(event_type type, json::object fields);

    /// Announces `text_delta`. Text that could be the start of a secret is held back until the next
    /// piece or stored event.
    void announce_text(std::string_view text);

private:
    void release_text(std::size_t size);
    void publish(event_type type, json::object fields, bool stored);

    std::string session_id_;
    const secret_mask& secrets_;
    chain_end chain_;
    std::string held_text_;
    std::vector<reader> readers_;
};

} // namespace belay::journal
