#include "cluster/connection.hpp"

#include "support/fs/file.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"
#include "tools/scrub.hpp"

#include <belay/process.hpp>

#include <boost/algorithm/string/replace.hpp>

#include <condition_variable>
#include <ctime>

namespace belay::kubernetes {
namespace {

using namespace std::chrono_literals;

constexpr int max_attempts = 3;
constexpr std::chrono::seconds longest_silence = 15s;
constexpr std::chrono::seconds longest_retry_wait = 3s;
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

/// Waits as long as a busy server asks. False if it does not ask, or asks for too long.
bool wait_to_retry(const call& caller, const reply& got) {
    const std::string asked(text_at(got.head, "headers.retry-after"));
    const std::chrono::seconds delay(asked.empty() ? 1 : std::strtol(asked.c_str(), nullptr, 10));
    const bool busy = got.status() == 429 || (got.status() >= 500 && !asked.empty());
    if (!busy || delay > longest_retry_wait)
        return false;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, caller.stop_token(), delay, [] { return false; });
    return !caller.stop_token().stop_requested();
}

read_error explain(const reply& got, std::string_view server) {
    if (!got.failure.empty())
        return {scrub_text(
            fmt::format("Cannot read from the API server at {}: {}", server, got.failure))};

    const auto status = support::parse_json(got.error_body);
    const std::string_view said = status ? text_at(*status, "message") : got.error_body;
    const std::string detail = support::shorten(scrub_text(support::trim(said)), 400);
    switch (got.status()) {
    case 401:
        return {
            "Unauthorized (401): the API server rejected the kubeconfig's credentials. They may "
            "have expired."};
    case 403:
        return {"Forbidden (403): " + detail, read_error::why::withheld};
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

reading<void> connection::get(const call& caller, const std::string& target,
                              const receiver& receive) {
    return send(caller, "GET", target, receive);
}

reading<void> connection::delete_pod(const call& caller, std::string_view ns,
                                     std::string_view name) {
    const auto path = object_path(built_in("Pod"), ns, name);
    if (!path)
        return read_error{path.error().message};
    return send(caller, "DELETE", *path, [](std::string_view) { return true; });
}

std::string connection::without_token(std::string text) const {
    const std::lock_guard lock(mutex_);
    // Anything shorter would match ordinary words.
    if (credential_ && credential_->token.size() >= 8)
        boost::replace_all(text, credential_->token, mask);
    return text;
}

reading<void> connection::send(const call& caller, const char* method, const std::string& target,
                               const receiver& receive) {
    http_request request = settings_.request;
    request.method = method;
    request.url += target;
    request.timeout = longest_silence;
    request.headers["Accept"] = "application/json, */*";
    request.headers["User-Agent"] = "belay";

    bool renew = false;
    for (int attempt = 1;; ++attempt) {
        const auto identity = current_credential(caller, renew);
        if (!identity)
            return read_error{"Cannot get credentials: " + identity.error().message};
        if (!identity->token.empty())
            request.headers["Authorization"] = "Bearer " + identity->token;
        if (!identity->key.empty()) {
            request.tls.certificate_pem = identity->certificate;
            request.tls.key_pem = identity->key;
        }

        reply got = exchange(caller, request, receive);
        if (const auto time = server_time(got))
            clock_offset_ = *time - local_time();
        if (got.is_success() && got.failure.empty())
            return {};

        renew = got.status() == 401 && !settings_.exec.is_null() && attempt == 1;
        const bool may_resend = request.method == "GET" && attempt < max_attempts;
        if (!renew && !(may_resend && wait_to_retry(caller, got))) {
            got.error_body = without_token(std::move(got.error_body));
            return explain(got, settings_.request.url);
        }
    }
}

result<connection::credential> connection::current_credential(const call& caller, bool renew) {
    // Held while a plugin runs, so that parallel calls start one login and not several.
    const std::lock_guard lock(mutex_);
    if (!settings_.token_file.empty()) {
        const auto token = support::read_file(settings_.token_file, max_error_bytes);
        if (!token)
            return token.error();
        credential_ = {.token = std::string(support::trim(support::without_bom(*token)))};
    } else if (settings_.exec.is_null()) {
        credential_ = {.token = settings_.token};
    } else if (renew || !credential_ || (credential_->expiry && credential_->expiry <= now())) {
        auto issued = run_credential_plugin(caller);
        if (!issued)
            return issued;
        credential_ = std::move(*issued);
    }
    return *credential_;
}

result<connection::credential> connection::run_credential_plugin(const call& caller) const {
    const json::value& exec = settings_.exec;
    const std::string program(text_at(exec, "command"));
    if (text_at(exec, "interactiveMode") == "Always")
        return fail("{} needs a terminal (interactiveMode: Always)", program);

    process_options options{.command = {program}};
    for (const json::value& argument : list_at(exec, "args"))
        options.command.push_back(plain_text(argument));
    for (const json::value& variable : list_at(exec, "env"))
        options.env[std::string(text_at(variable, "name"))] =
            plain_text(value_at(variable, "value"));
    json::object spec{{"interactive", false}};
    if (true_at(exec, "provideClusterInfo"))
        spec["cluster"] = settings_.exec_cluster;
    const std::string_view version = text_at(exec, "apiVersion");
    options.env["KUBERNETES_EXEC_INFO"] = support::to_json_text(
        json::object{{"apiVersion", version}, {"kind", "ExecCredential"}, {"spec", spec}});

    const process_result ran = run_process(caller.host(), options);
    if (!ran.failure.empty())
        return fail("{} did not run: {}. {}", program, ran.failure, text_at(exec, "installHint"));
    if (ran.exit_code != 0) {
        // Its words are for the operator: they could hold a credential that no pattern finds.
        caller.host().log(log_level::warning,
                          program + ": " + support::shorten(scrub_text(ran.errors), 1000));
        return fail("{} {}; run it by hand to see why", program,
                    ran.exit_code ? fmt::format("exited with {}", *ran.exit_code)
                                  : "did not finish");
    }
    const auto answer = support::parse_json(ran.output);
    if (!answer || text_at(*answer, "apiVersion") != version)
        return fail("{} did not print an ExecCredential of version {}", program, version);
    credential issued{std::string(text_at(*answer, "status.token")),
                      std::string(text_at(*answer, "status.clientCertificateData")),
                      std::string(text_at(*answer, "status.clientKeyData")),
                      time_at(*answer, "status.expirationTimestamp")};
    if (issued.token.empty() && issued.key.empty())
        return fail("{} printed neither a token nor a client certificate", program);
    return issued;
}

} // namespace belay::kubernetes
