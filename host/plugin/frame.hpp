// The messages between the host and a worker. Both are the same binary, so the format need not be
// stable.
#pragma once

#include "support/result.hpp"

#include <array>
#include <cstdint>
#include <optional>

namespace belay::plugin {

enum class frame_type : std::uint16_t {
    // To the worker. The end of its input tells it to shut down.
    load,   ///< Texts: the set-up, as JSON.
    call,   ///< Number: the call's kind. Texts: name, session and payload.
    cancel, ///< Only an id.

    // To the host.
    answered, ///< Texts: the answer.
    failed,   ///< Texts: why.
    progress, ///< Texts: the message.
    log,      ///< Number: the level. Texts: the message.
};

namespace frame_flag {
inline constexpr std::uint16_t non_blocking = 1;
inline constexpr std::uint16_t cut_off = 2;
inline constexpr std::uint16_t abandoned = 4;
} // namespace frame_flag

struct frame {
    frame_type type = frame_type::load;
    std::uint64_t id = 0;
    std::array<std::string_view, 3> texts{};
    std::uint32_t number = 0;
    std::uint16_t flags = 0;
};

void append_frame(std::string& out, const frame& added);

/// Cuts bytes into frames, wherever they are split.
class frame_reader {
public:
    void feed(std::string_view bytes);

    /// The next complete frame, whose texts are valid until the next `feed`. Fails on malformed
    /// input.
    result<std::optional<frame>> next();

private:
    std::string bytes_;
    std::size_t taken_ = 0;
};

} // namespace belay::plugin
