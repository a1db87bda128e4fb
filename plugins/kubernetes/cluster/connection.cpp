#include "cluster/connection.hpp"

#include "cluster/cancellable_lock.hpp"
#include "support/fs/file.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"
#include "support/time/sleep.hpp"
#include "support/wire/retry_after.hpp"
#include "tools/scrub.hpp"

#include <boost/algorithm/string/replace.hpp>

#include <ctime>

namespace belay::kubernetes {
namespace {

using namespace std::chrono_literals;

constexpr int max_attempts = 10; // The same as client-go.
constexpr std::chrono::seconds idle_timeout = 15s;
constexpr int max_attempts_without_retry_after = 3;
constexpr std::size_t max_error_bytes = std::size_t{64} << 10;

instant local_time() {
    return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
}

struct reply {
    json::value head;
    std::string error_body;
    std::string failure;

    std::int64_t status() const { return number_at(head, "status"); }
    bool is_success() const { return status() / 100 == 2; }
};

/// Only the body of a success goes to `receive`.
reply exchange(const call& caller, const http_request& request,
               const connection::receiver& receive) {
    const stream open = open_http(caller.host(), request);
    reply got;
    while (got.failure.empty() && got.error_body.size() < max_error_bytes) {
        const auto [kind, bytes] = open.read();
        if (kind == stream::part::end)
            break;
        if (kind == stream::part::failed)
            got.failure = bytes.empty() ? "the exchange failed" : bytes;
        else if (kind == stream::part::head)
            got.head = json::parse(bytes);
        else if (!got.is_success())
            got.error_body += bytes;
        else if (!receive(bytes))
            got.failure = "its reply is too large";
    }
    return got;
}

std::optional<instant> server_time(const reply& got) {
    std::tm parts{};
    const std::string date(text_at(got.head, "headers.date"));
    if (!::strptime(date.c_str(), "%a, %d %b %Y %H:%M:%S GMT", &parts))
        return std::nullopt;
    return instant(std::chrono::seconds(::timegm(&parts)));
}

/// Waits as long as a busy server asks. False if the request should not be sent again.
bool wait_to_retry(api_call& current, const reply& got, int attempt) {
    const std::string asked(text_at(got.head, "headers.retry-after"));
    const auto delay = support::parse_retry_after(asked).value_or(1s);
    const bool busy = got.status() == 429 || (got.status() >= 500 && !asked.empty());
    if (!busy || attempt >= (asked.empty() ? max_attempts_without_retry_after : max_attempts) ||
        delay > current.wait_budget)
        return false;
    current.wait_budget -= std::chrono::ceil<std::chrono::seconds>(delay);
    if (delay > 1s)
        current.caller.host().progress(
            fmt::format("The API server is busy. Trying again in {:.0f} s.", delay.count()));
    return support::sleep_for(delay, current.caller.stop_token());
}

read_error explain_reply(const reply& got, std::string_view server) {
    if (!got.failure.empty())
        return {scrub_text(
            fmt::format("Cannot read from the API server at {}: {}", server, got.failure))};

    const auto status = support::parse_json(got.error_body);
    const std::string_view said = status ? text_at(*status, "message") : got.error_body;
    const std::string detail = support::shorten(scrub_text(support::trim(said)), 400);
    switch (got.status()) {
    case 400:
        // The answer for the log of a run that has not begun, or that is gone.
        return {"Bad request (400): " + detail, read_error::why::withheld};
    case 401:
        return {
            "Unauthorized (401): the API server rejected the kubeconfig's credentials. They may "
            "have expired.",
            read_error::why::failed, true};
    case 403:
        return {"Forbidden (403): " + detail, read_error::why::withheld, true};
    case 404:
        // A proxy's 404 says nothing about the object.
        return {"Not found (404): " + detail,
                status ? read_error::why::absent : read_error::why::failed};
    case 410:
        return {"Expired (410): the list has changed. Start again from its first page."};
    case 429:
        return {"Too many requests (429): the API server is throttling. Try again later."};
    default:
        return {fmt::format("The API server answered {}: {}", got.status(), detail)};
    }
}

} // namespace

instant connection::now() const {
    return local_time() + clock_offset_.load();
}

reading<void> connection::get(api_call& current, const std::string& target,
                              const receiver& receive) {
    return send(current, "GET", target, receive);
}

reading<void> connection::delete_pod(const call& caller, std::string_view ns,
                                     std::string_view name) {
    const auto path = object_path(built_in("Pod"), ns, name);
    if (!path)
        return read_error{path.error().message};
    api_call current{caller};
    return send(current, "DELETE", *path, [](std::string_view) { return true; });
}

std::string connection::without_token(std::string text) const {
    const std::lock_guard lock(mutex_);
    // A shorter token would match ordinary words.
    if (credential_ && credential_->token.size() >= 8)
        boost::replace_all(text, credential_->token, mask);
    return text;
}

reading<void> connection::send(api_call& current, const char* method, const std::string& target,
                               const receiver& receive) {
    if (current.fatal)
        return *current.fatal;
    http_request request = settings_.request;
    request.method = method;
    request.url += target;
    request.timeout = idle_timeout;
    request.headers["Accept"] = "application/json, */*";
    request.headers["User-Agent"] = "belay";

    bool renew = false;
    for (int attempt = 1;; ++attempt) {
        const auto identity = current_credential(current.caller, renew);
        if (!identity)
            return current.fatal.emplace(
                read_error{"Cannot get credentials: " + identity.error().message});
        if (!identity->token.empty())
            request.headers["Authorization"] = "Bearer " + identity->token;
        if (!identity->key.empty()) {
            request.tls.certificate_pem = identity->certificate;
            request.tls.key_pem = identity->key;
        }

        reply got = exchange(current.caller, request, receive);
        current.answered |= got.status() != 0;
        if (const auto time = server_time(got))
            clock_offset_ = *time - local_time();
        if (got.is_success() && got.failure.empty())
            return {};

        renew = got.status() == 401 && !settings_.exec.is_null() && attempt == 1;
        if (renew || (request.method == "GET" && wait_to_retry(current, got, attempt)))
            continue;
        got.error_body = without_token(std::move(got.error_body));
        const read_error error = explain_reply(got, settings_.request.url);
        if (!current.answered || got.status() == 401)
            current.fatal = error;
        return error;
    }
}

result<credential> connection::current_credential(const call& caller, bool renew) {
    credential found{.token = settings_.token};
    std::unique_lock<std::mutex> login;
    if (!settings_.token_file.empty()) {
        const auto token = support::read_file(settings_.token_file, max_error_bytes);
        if (!token)
            return token.error();
        found.token = support::trim(support::without_bom(*token));
    } else if (!settings_.exec.is_null()) {
        // Parallel calls start one login, not several.
        login = lock_unless_cancelled(login_mutex_, caller.stop_token());
        if (!login)
            return fail("the call was cancelled while another waited for a login");
        if (!renew && credential_ && (!credential_->expiry || credential_->expiry > now()))
            return *credential_;
        auto issued = run_credential_plugin(caller, settings_);
        if (!issued)
            return issued;
        found = std::move(*issued);
    }
    const std::lock_guard lock(mutex_);
    credential_ = found;
    return found;
}

} // namespace belay::kubernetes
