#include "plugin/stream_request.hpp"

#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <algorithm>

namespace belay::plugin {
namespace {

using text_list = std::vector<std::string>;

/// One object of the request. Whatever is wrong with it throws std::invalid_argument.
class fields {
public:
    fields(const json::value& value, std::string_view name, const text_list& known) : name_(name) {
        object_ = value.if_object();
        if (!object_)
            throw std::invalid_argument(fmt::format("{} must be an object", name));
        for (const auto& field : *object_)
            if (std::ranges::find(known, std::string_view(field.key())) == known.end())
                throw std::invalid_argument(fmt::format(
                    R"({} has no field "{}"; the nearest is "{}")", name,
                    std::string_view(field.key()), support::nearest_word(field.key(), known)));
    }

    const json::value* find(std::string_view key) const { return object_->if_contains(key); }

    template <class T>
    void read(std::string_view key, T& into) const {
        try {
            into = field_or<T>(*object_, key, into);
        } catch (const std::exception&) {
            reject(key, "has the wrong type");
        }
    }

    [[noreturn]] void reject(std::string_view key, std::string_view why) const {
        throw std::invalid_argument(fmt::format("{}.{} {}", name_, key, why));
    }

private:
    const json::object* object_;
    std::string_view name_;
};

bool has_nul(const std::string& text) {
    return text.find('\0') != std::string::npos;
}

sandbox_options read_sandbox(const json::value& value) {
    const fields given(value, "process.sandbox", {"writable", "expose", "network"});
    sandbox_options sandbox;
    given.read("writable", sandbox.writable);
    given.read("expose", sandbox.expose);
    given.read("network", sandbox.network);
    return sandbox;
}

process_options read_process(const json::value& value) {
    const fields given(value, "process",
                       {"command", "directory", "env", "merge_stderr", "sandbox", "clean_env"});
    process_options process;
    given.read("command", process.command);
    given.read("directory", process.directory);
    given.read("env", process.env);
    given.read("clean_env", process.clean_env);
    given.read("merge_stderr", process.merge_stderr);
    if (const json::value* sandbox = given.find("sandbox"))
        process.sandbox = read_sandbox(*sandbox);

    if (process.command.empty() || process.command.front().empty())
        given.reject("command", "must name a program");
    if (std::ranges::any_of(process.command, has_nul))
        given.reject("command", "contains a NUL character");
    if (has_nul(process.directory))
        given.reject("directory", "contains a NUL character");
    for (const auto& [name, text] : process.env)
        if (name.empty() || name.find('=') != std::string::npos || has_nul(name) || has_nul(text))
            given.reject("env", "has an empty name, a name with =, or a NUL character");
    return process;
}

tls_options read_tls(const json::value& value) {
    const fields given(value, "http.tls",
                       {"ca_pem", "certificate_pem", "key_pem", "server_name", "insecure"});
    tls_options tls;
    given.read("ca_pem", tls.ca_pem);
    given.read("certificate_pem", tls.certificate_pem);
    given.read("key_pem", tls.key_pem);
    given.read("server_name", tls.server_name);
    given.read("insecure", tls.insecure);
    return tls;
}

net::http_request read_http(const json::value& value) {
    const fields given(value, "http", {"method", "url", "headers", "tls", "proxy", "timeout_s"});
    net::http_request http;
    given.read("method", http.method);
    given.read("url", http.url);
    given.read("headers", http.headers);
    given.read("proxy", http.proxy);
    if (const json::value* tls = given.find("tls"))
        http.tls = read_tls(*tls);

    double seconds = 30;
    given.read("timeout_s", seconds);
    if (seconds <= 0)
        given.reject("timeout_s", "must be more than 0");
    http.silence_timeout = duration_of(seconds);
    http.connect_timeout = std::min(http.connect_timeout, http.silence_timeout);
    return http;
}

} // namespace

result<stream_request> parse_stream_request(std::string_view text) {
    const auto value = support::parse_json(text);
    if (!value)
        return fail("bad stream request: {}", value.error().message);
    try {
        const fields given(*value, "the request", {"process", "http"});
        if (value->get_object().size() != 1)
            return fail(R"(bad stream request: it needs either "process" or "http")");
        if (const json::value* process = given.find("process"))
            return stream_request(read_process(*process));
        return stream_request(read_http(*given.find("http")));
    } catch (const std::invalid_argument& error) {
        return fail("bad stream request: {}", error.what());
    }
}

} // namespace belay::plugin
