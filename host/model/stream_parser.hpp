// A reply's body, from bytes that may be split anywhere. No I/O.
#pragma once

#include "model/draft.hpp"
#include "model/fault.hpp"
#include "support/result.hpp"
#include "support/wire/sse.hpp"

#include <functional>

namespace belay::model {

inline constexpr std::size_t max_reply_bytes = std::size_t{64} << 20;
inline constexpr std::size_t max_reply_calls = 1024;

/// Callbacks for a reply's text as it streams. Either may be empty.
struct stream_listener {
    std::function<void(std::string_view)> on_text;
    std::function<void(std::string_view)> on_thinking;
};

/// Does the framing, the limits and the errors, which are alike in all protocols.
class stream_parser {
public:
    virtual ~stream_parser() = default;

    void listen(stream_listener listener) { listener_ = std::move(listener); }
    void feed(std::string_view bytes);

    /// Whether the stream is complete or has failed, so that more bytes change nothing.
    bool ended() const { return ended_ || problem_; }

    /// Call it once, when `ended` or at the end of the body.
    result<draft, fault> finish();

protected:
    /// A body of `events` that begins as JSON is read `whole`: that server did not stream.
    enum class framing { lines, events, whole };
    explicit stream_parser(framing expected) : framing_(expected) {}

    /// Takes the next object, which carries no error.
    virtual void read(const json::object& chunk) = 0;

    /// Completes the draft. False if the model never said that it had finished.
    virtual bool close() = 0;

    void add_text(std::string_view text);
    void show_thinking(std::string_view text) const;

    /// Arguments come as text or as JSON.
    static void add_arguments(draft_call& call, const json::value* fragment);

    draft draft_;
    bool ended_ = false;
    std::optional<fault> problem_;

private:
    void feed_lines(std::string_view bytes);
    void feed_events(std::string_view bytes);
    void read_text(std::string_view text, bool is_error = false);

    framing framing_;
    stream_listener listener_;
    support::sse_parser events_{max_reply_bytes};
    std::string pending_;
    std::size_t received_ = 0;
    bool begun_ = false;
    bool understood_ = false;
};

} // namespace belay::model
