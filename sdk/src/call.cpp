#include <belay/call.hpp>

#include "bytes.hpp"

#include <sys/stat.h>

#include <cerrno>

namespace belay {
namespace {

/// Errors are ignored here, and surface when the folder is used.
void make_with_parents(const std::filesystem::path& folder) {
    if (::mkdir(folder.c_str(), S_IRWXU) == 0 || errno != ENOENT || !folder.has_relative_path())
        return;
    make_with_parents(folder.parent_path());
    ::mkdir(folder.c_str(), S_IRWXU);
}

} // namespace

call::call(const belay_host& host, const belay_call& raw, std::stop_token stop)
    : host_(host, raw.id), stop_(std::move(stop)),
      payload_(detail::parse_object(detail::to_view(raw.payload))), raw_session_(raw.session) {}

const json::object& call::session() const {
    if (!session_)
        session_ = detail::parse_object(detail::to_view(raw_session_));
    return *session_;
}

std::filesystem::path call::directory() const {
    std::filesystem::path folder = text_field(session(), "directory");
    make_with_parents(folder);
    return folder;
}

risk tool_call::risk() const {
    return parse_risk(text_field(payload(), "risk")).value_or(risk::unknown);
}

std::vector<input_path> pre_tool_use::paths() const {
    std::vector<input_path> paths;
    for (const json::value& item : array_field(payload(), "paths")) {
        const json::object& fields = item.as_object();
        paths.push_back({text_field(fields, "path"), text_field(fields, "resolved")});
    }
    return paths;
}

const json::value& stop::output_schema() const {
    static const json::value none;
    const json::value* schema = payload().if_contains("output_schema");
    return schema ? *schema : none;
}

} // namespace belay
