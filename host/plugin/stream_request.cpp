#include "plugin/stream_request.hpp"

#include "schema/validator.hpp"
#include "support/json/json_text.hpp"

#include <algorithm>

namespace belay::plugin {
namespace {

const schema::validator& stream_request_schema() {
    static const schema::validator compiled = *schema::validator::compile(json::parse(
#include "stream_request.schema.json.inc"
        ));
    return compiled;
}

/// Leaves the default in place if the field is absent or null.
template <class T>
void read_into(T& member, const json::object& fields, std::string_view key) {
    member = field_or<T>(fields, key, member);
}

bool has_nul(const std::string& text) {
    return text.find('\0') != std::string::npos;
}

sandbox_options read_sandbox(const json::object& fields) {
    sandbox_options sandbox;
    read_into(sandbox.writable, fields, "writable");
    read_into(sandbox.expose, fields, "expose");
    read_into(sandbox.network, fields, "network");
    read_into(sandbox.workspace_only, fields, "workspace_only");
    return sandbox;
}

result<stream_request> read_process(const json::object& fields) {
    process_options process;
    read_into(process.command, fields, "command");
    read_into(process.directory, fields, "directory");
    read_into(process.env, fields, "env");
    read_into(process.clean_env, fields, "clean_env");
    read_into(process.merge_stderr, fields, "merge_stderr");
    if (fields.contains("sandbox"))
        process.sandbox = read_sandbox(object_field(fields, "sandbox"));

    if (std::ranges::any_of(process.command, has_nul) || has_nul(process.directory))
        return fail("bad stream request: the command or its directory contains a NUL character");
    for (const auto& [name, text] : process.env)
        if (name.empty() || name.find('=') != std::string::npos || has_nul(name) || has_nul(text))
            return fail(
                "bad stream request: env has an empty name, a name with =, or a NUL character");
    return stream_request(std::move(process));
}

tls_options read_tls(const json::object& fields) {
    tls_options tls;
    read_into(tls.ca_pem, fields, "ca_pem");
    read_into(tls.certificate_pem, fields, "certificate_pem");
    read_into(tls.key_pem, fields, "key_pem");
    read_into(tls.server_name, fields, "server_name");
    read_into(tls.insecure, fields, "insecure");
    return tls;
}

net::http_request read_http(const json::object& fields) {
    net::http_request http;
    read_into(http.method, fields, "method");
    read_into(http.url, fields, "url");
    read_into(http.headers, fields, "headers");
    read_into(http.proxy, fields, "proxy");
    if (fields.contains("tls"))
        http.tls = read_tls(object_field(fields, "tls"));
    http.silence_timeout = duration_of(field_or(fields, "timeout_s", 30.0));
    http.connect_timeout = std::min(http.connect_timeout, http.silence_timeout);
    return http;
}

} // namespace

result<stream_request> parse_stream_request(std::string_view text) {
    const auto request = support::parse_json(text);
    if (!request)
        return fail("bad stream request: {}", request.error().message);
    if (const auto violations = stream_request_schema().validate(*request); !violations.empty())
        return fail("bad stream request: {}", schema::describe(violations));
    const json::object& fields = request->get_object();
    if (fields.size() != 1)
        return fail(R"(bad stream request: it needs either "process" or "http")");
    if (fields.contains("process"))
        return read_process(object_field(fields, "process"));
    return stream_request(read_http(object_field(fields, "http")));
}

} // namespace belay::plugin
