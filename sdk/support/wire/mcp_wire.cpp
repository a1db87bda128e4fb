#include "support/wire/mcp_wire.hpp"

#include "support/text/text.hpp"

#include <algorithm>

namespace belay::mcp {

bool is_legacy_revision(std::string_view revision) {
    return std::ranges::find(legacy_revisions, revision) != legacy_revisions.end();
}

json::object notification(std::string_view method, json::object params) {
    return {{"jsonrpc", "2.0"}, {"method", method}, {"params", std::move(params)}};
}

json::object success(const json::value& id, json::object result) {
    return {{"jsonrpc", "2.0"}, {"id", id}, {"result", std::move(result)}};
}

json::object error(const json::value& id, int code, std::string_view message) {
    return {{"jsonrpc", "2.0"}, {"id", id}, {"error", {{"code", code}, {"message", message}}}};
}

std::vector<line_splitter::line> line_splitter::feed(std::string_view bytes) {
    std::vector<line> lines;
    while (!bytes.empty()) {
        const std::string_view piece = bytes.substr(0, bytes.find('\n'));
        if (!dropping_ && begun_.size() + piece.size() > max_line_bytes_) {
            lines.emplace_back();
            begun_.clear();
            dropping_ = true;
        }
        if (!dropping_)
            begun_ += piece;
        if (piece.size() == bytes.size())
            break;
        bytes.remove_prefix(piece.size() + 1);
        if (const std::string_view whole = support::trim(support::without_bom(begun_));
            !whole.empty())
            lines.emplace_back(whole);
        begun_.clear();
        dropping_ = false;
    }
    return lines;
}

} // namespace belay::mcp
