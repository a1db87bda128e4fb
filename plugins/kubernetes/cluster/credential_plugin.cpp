#include "cluster/credential_plugin.hpp"

#include "support/json/json_text.hpp"
#include "support/text/text.hpp"
#include "tools/scrub.hpp"

#include <belay/process.hpp>

namespace belay::kubernetes {
namespace {

constexpr std::size_t max_login_output_bytes = std::size_t{1} << 20;
constexpr std::size_t max_login_message_bytes = 4000;

/// Text is shown once the program pauses, since a prompt need not end its line.
constexpr std::chrono::milliseconds login_message_pause(50);

/// Standard error is for the operator alone: it could hold a credential that no pattern finds.
process_result run_showing_errors(const call& caller, const process_options& options) {
    process_result ran;
    const auto show_errors = [&] {
        const std::string text = scrub_text(support::trim(std::exchange(ran.errors, {})));
        for (const std::string_view line : support::split_lines(text))
            if (!line.empty())
                caller.host().log(log_level::warning,
                                  fmt::format("{}: {}", options.command.front(),
                                              support::shorten(line, max_login_message_bytes)));
    };
    const stream child = open_process(caller.host(), options);
    child.end_input();
    for (std::size_t total = 0; ran.failure.empty();) {
        const auto [kind, bytes] =
            ran.errors.empty() ? child.read() : child.read(login_message_pause);
        total += bytes.size();
        if (kind == stream::part::end) {
            if (const json::value end = json::parse(bytes); value_at(end, "exit_code").is_number())
                ran.exit_code = static_cast<int>(number_at(end, "exit_code"));
            break;
        }
        if (kind == stream::part::failed)
            ran.failure = bytes.empty() ? "it was stopped" : bytes;
        else if (total > max_login_output_bytes)
            ran.failure = "it printed too much";
        else if (kind == stream::part::none)
            show_errors();
        else
            (kind == stream::part::data ? ran.output : ran.errors) += bytes;
    }
    show_errors();
    return ran;
}

} // namespace

result<credential> run_credential_plugin(const call& caller, const access& settings) {
    const json::value& exec = settings.exec;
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
        spec["cluster"] = settings.exec_cluster;
    const std::string_view version = text_at(exec, "apiVersion");
    options.env["KUBERNETES_EXEC_INFO"] = support::to_json_text(
        json::object{{"apiVersion", version}, {"kind", "ExecCredential"}, {"spec", spec}});

    const process_result ran = run_showing_errors(caller, options);
    if (!ran.failure.empty())
        return fail("{} did not run to its end: {}. {}", program, ran.failure,
                    text_at(exec, "installHint"));
    if (ran.exit_code != 0)
        return fail("{} {}; run it by hand to see why", program,
                    ran.exit_code ? fmt::format("exited with {}", *ran.exit_code)
                                  : "did not finish");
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
