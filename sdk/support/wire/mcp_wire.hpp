// What both ends of the Model Context Protocol share: revisions, JSON-RPC, and stdio framing.
#pragma once

#include "support/json/fields.hpp"

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace belay::mcp {

/// The revision with no handshake: each request names it in `_meta`.
inline constexpr std::string_view modern_revision = "2026-07-28";

/// The revisions that begin with `initialize`, newest first.
inline constexpr std::array<std::string_view, 4> legacy_revisions{"2025-11-25", "2025-06-18",
                                                                  "2025-03-26", "2024-11-05"};

bool is_legacy_revision(std::string_view revision);

namespace meta_key {
inline constexpr std::string_view revision = "io.modelcontextprotocol/protocolVersion";
inline constexpr std::string_view capabilities = "io.modelcontextprotocol/clientCapabilities";
inline constexpr std::string_view client = "io.modelcontextprotocol/clientInfo";
inline constexpr std::string_view server = "io.modelcontextprotocol/serverInfo";
} // namespace meta_key

namespace error_code {
inline constexpr int parse = -32700;
inline constexpr int invalid_request = -32600;
inline constexpr int unknown_method = -32601;
inline constexpr int invalid_params = -32602;
inline constexpr int header_mismatch = -32020;
inline constexpr int missing_capability = -32021;
inline constexpr int unsupported_revision = -32022;
} // namespace error_code

json::object notification(std::string_view method, json::object params = {});
json::object success(const json::value& id, json::object result);
json::object error(const json::value& id, int code, std::string_view message);

/// Lines, from bytes that may be split anywhere. Blank ones are skipped, and the rest are trimmed.
class line_splitter {
public:
    /// None stands for a line that passed the limit. It comes at once, and the rest is dropped.
    using line = std::optional<std::string>;

    explicit line_splitter(std::size_t max_line_bytes) : max_line_bytes_(max_line_bytes) {}

    std::vector<line> feed(std::string_view bytes);

    /// At the stream's end: a last line with no line end.
    std::vector<line> finish() { return feed("\n"); }

private:
    std::size_t max_line_bytes_;
    std::string begun_;
    bool dropping_ = false;
};

} // namespace belay::mcp
