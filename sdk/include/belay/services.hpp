// What the host does for a plugin: log, progress and streams.
#pragma once

#include <belay/abi.h>
#include <belay/json.hpp>

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace belay {

enum class log_level : std::uint32_t {
    debug = BELAY_LOG_DEBUG,
    info = BELAY_LOG_INFO,
    warning = BELAY_LOG_WARNING,
    error = BELAY_LOG_ERROR,
};

/// The host's services on behalf of one call, or of the instance. Cheap to copy; any thread.
class services {
public:
    services(const belay_host& host, belay_call_id owner) : host_(&host), owner_(owner) {}

    void log(log_level level, std::string_view message) const;
    void progress(std::string_view message) const;

private:
    friend class stream;
    const belay_host* host_;
    belay_call_id owner_;
};

/// A child process or an HTTP exchange. process.hpp and http.hpp open and read these for you.
class stream {
public:
    enum class part : std::uint32_t {
        none = BELAY_CHUNK_NONE,
        head = BELAY_CHUNK_HEAD,
        data = BELAY_CHUNK_DATA,
        standard_error = BELAY_CHUNK_STDERR,
        end = BELAY_CHUNK_END,
        failed = BELAY_CHUNK_FAILED,
    };

    struct chunk {
        part kind = part::none;
        std::string bytes{};
    };

    /// A failure to open comes from `read`.
    stream(const services& owner, const json::object& request);
    stream(stream&& other) noexcept;
    stream& operator=(stream&&) = delete;
    ~stream() { close(); }

    void write(std::string_view bytes) const;
    void end_input() const;

    /// Blocks for the next chunk; gives `part::none` if the timeout passes first.
    chunk read(std::optional<std::chrono::milliseconds> timeout = std::nullopt) const;

    void close() const;

private:
    const belay_host* host_;
    const belay_stream_v1* table_;
    belay_stream_id id_ = 0;
};

} // namespace belay
