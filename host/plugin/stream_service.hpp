// The host's side of belay/abi/stream.h, for one plugin instance.
#pragma once

#include "async/task.hpp"
#include "sandbox/boundaries.hpp"

#include <belay/abi/stream.h>

#include <memory>
#include <string_view>

namespace belay::net {
class http_client;
}

namespace belay::plugin {

/// Limits the child processes that one plugin's calls run at once; further ones wait. Each plugin
/// has its own count, so that slow commands do not delay a guard's. Loop thread.
void limit_children(std::size_t at_once);

class stream_service {
public:
    /// On the loop's thread. `http` and `limits` must last until `shut_down` has returned;
    /// `limits` is read anew for each child.
    stream_service(executor loop, net::http_client& http, const sandbox::boundaries& limits);
    ~stream_service();

    // The ABI's four functions. Any thread. After `shut_down` they no longer use the loop.
    belay_stream_id open(belay_call_id owner, std::string_view request);
    void write(belay_stream_id stream, std::string_view bytes);
    void read(belay_stream_id stream, std::uint32_t timeout_ms, belay_chunk_receiver receive,
              void* user);
    void close(belay_stream_id stream);

    /// Lets a call own streams. `open` fails for any other owner but BELAY_NO_CALL. Loop thread.
    void begin_call(belay_call_id call);

    /// Closes the call's streams and kills its children at once. May be repeated. Loop thread.
    void end_call(belay_call_id call);

    /// Closes every stream, and waits until its child is gone. Loop thread.
    task<void> shut_down();

private:
    struct state;
    std::unique_ptr<state> state_;
};

} // namespace belay::plugin
