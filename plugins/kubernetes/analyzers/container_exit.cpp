// A program that exited by itself, and what its log says of why.
#include "analyzers/rules.hpp"

#include "engine/fixes.hpp"

#include <re2/re2.h>

namespace belay::kubernetes {
namespace {

using log_use = object_cache::log_use;

/// The reason for an exit is near the end of the log. A program goes on after a warning, so a
/// warning counts only among the very last lines.
bool may_be_fatal(const log_match& match) {
    static const RE2 harmless(R"((?i)^.{0,60}\b(?:warn|warning|info|debug|note|notice)\b)",
                              RE2::Latin1);
    return match.from_end < 3 || (match.is_recent() && !RE2::PartialMatch(match.line, harmless));
}

const log_match* deciding_line(const reading<log_digest>& log) {
    const log_match* best = nullptr;
    if (log)
        for (const log_match& match : log->failures)
            if (may_be_fatal(match) && (!best || match.rank < best->rank))
                best = &match;
    return best;
}

/// When execve fails after the container has started, the runtime's one line is all of the log.
std::optional<std::string_view> bad_command_in(const log_digest& log) {
    static const subcause_keywords faults[]{{"wrong_architecture", {"xec format error"}},
                                            {"not_executable", {": permission denied"}},
                                            {"command_not_found", {": no such file or directory"}}};
    const std::string_view subcause = subcause_in(log.tail, faults);
    if (log.line_count == 1 &&
        (mentions(log.tail, {"exec user process caused", "exec container process"}) ||
         (log.tail.starts_with("exec ") && !subcause.empty())))
        return subcause;
    return std::nullopt;
}

struct exit_log {
    const reading<log_digest>* log;
    std::string field;
    bool previous;
};

/// The log of the run that ended, or the other run's if only that shows a reason. The runtime may
/// have removed the previous log, and the current one may still be empty.
exit_log log_of_exit(container& one, const std::string& run) {
    const auto read = [&](bool previous) {
        return exit_log{
            &one.cache.log(one.pod, one.name, previous ? log_use::previous : log_use::current),
            fmt::format("{}log[{}]", previous ? "previous " : "", one.name), previous};
    };
    const bool previous = run == previous_run;
    exit_log own = read(previous);
    if (deciding_line(*own.log) || one.is_ready() || (!previous && !one.has_run()) ||
        (!*own.log && was_refused_or_failed(own.log->error())))
        return own;
    exit_log other = read(!previous);
    const bool stopped = !value_at(one.status, "state.running").is_object();
    const bool own_is_blank = !*own.log || (*own.log)->line_count == 0;
    return deciding_line(*other.log) || (stopped && own_is_blank && *other.log) ? other : own;
}

/// All of a pod's containers share its DNS settings, so any of their logs can show what those do.
std::optional<observation> failed_cluster_lookup(container& one) {
    for (const json::value& spec : list_at(one.pod, "spec.containers")) {
        const std::string_view name = text_at(spec, "name");
        const auto& log = one.cache.log(one.pod, name, log_use::current);
        if (!log)
            continue;
        for (const log_match& match : log->failures)
            if (match.name == "unknown_host" && service_named(match.host, namespace_of(one.pod)))
                return observation(title_of(one.pod), fmt::format("log[{}]", name), match.line);
    }
    return std::nullopt;
}

std::string_view crash_subcause(container& one, const log_match& match) {
    const bool own_dns = bypasses_cluster_dns(pod_spec(one.pod));
    if (match.name == "unknown_host") {
        const bool local = service_named(match.host, namespace_of(one.pod)).has_value();
        const bool own_servers = text_at(one.pod, "spec.dnsPolicy") == "None";
        return own_dns && (local || (match.host.empty() && own_servers)) ? "dns_misconfigured"
                                                                         : "unknown_host";
    }
    if (is_one_of(match.name, {"dependency_unreachable", "connection_timed_out"}))
        return "dependency_unreachable";
    // A database's refusal is reported as a finding on the database instead.
    return match.is_database_refusal() ? "" : std::string_view(match.name);
}

/// The fields of the pod's other containers that name the port on this line.
void add_port_holders(const container& one, const std::string& line, evidence& seen) {
    static const RE2 number(R"((?i)(?:port |:)(\d{3,5})\b)");
    std::string port;
    if (!RE2::PartialMatch(line, number, &port))
        return;
    for (const json::value& status : list_at(one.pod, "status.containerStatuses")) {
        const container other(one.pod, status, false, one.cache);
        for (const char* field : {"ports", "command", "args"})
            if (const observation set = other.spec_field(field);
                other.name != one.name && has_word(set.value, port))
                seen.push_back(set);
    }
}

/// The fields that a person would compare with the log's line.
void add_settings(container& one, std::string_view subcause, evidence& seen) {
    if (subcause == "heap_exhausted") {
        seen.push_back(one.memory_limit());
    } else if (subcause == "permission_denied") {
        seen.push_back(one.spec_field("securityContext"));
        seen.push_back(observe(one.pod, "spec.securityContext"));
        seen.push_back(one.spec_field("volumeMounts"));
    } else if (subcause == "dns_misconfigured") {
        for (const char* path : {"spec.dnsPolicy", "spec.dnsConfig", "spec.hostNetwork"})
            seen.push_back(observe(one.pod, path));
    } else if (subcause == "port_in_use") {
        seen.push_back(observe(one.pod, "spec.hostNetwork"));
    } else if (is_one_of(subcause, {"credentials_rejected", "dependency_unreachable"})) {
        seen.push_back(one.spec_field("envFrom"));
    } else if (subcause.empty()) {
        seen.push_back(one.spec_field("command"));
        seen.push_back(one.spec_field("args"));
    }
}

} // namespace

diagnosis diagnose_exit(container& one, const std::string& run, evidence seen) {
    const auto [log, field, previous] = log_of_exit(one, run);
    const std::string tail = *log ? (*log)->tail : "(not read: " + log->error().message + ")";
    const observation end_of_log(title_of(one.pod), field, tail.empty() ? "(empty)" : tail);
    const std::int64_t code = one.exit_code(run);

    // A shell exits with 126 or 127 when it cannot run a command.
    auto bad_command = *log ? bad_command_in(**log) : std::nullopt;
    if (!bad_command && is_one_of(code, {126, 127}))
        bad_command = code == 127 ? "command_not_found" : "not_executable";
    if (bad_command) {
        seen.insert(seen.end(), {one.spec_field("command"), one.spec_field("args"), end_of_log});
        diagnosis found =
            diagnosis::of(one.found(cause::bad_command, *bad_command, seen), container_causes);
        // Older runtimes exit with 1, which without the log is a crash like any other.
        if (!is_one_of(code, {126, 127, 255})) {
            found.add(one.found(cause::app_crash, "", std::move(seen)));
            found.findings.back().is_symptom = true;
        }
        return found;
    }
    // 255 is also what runc exits with when the program is for another processor.
    if (!*log && code == 255) {
        diagnosis open = diagnosis::inconclusive(
            std::move(seen), container_causes - cause_set{cause::app_crash, cause::bad_command});
        open.gaps.push_back(end_of_log);
        return open;
    }

    const log_match* reason = deciding_line(*log);
    std::string_view subcause = reason ? crash_subcause(one, *reason) : "";
    if ((!reason || subcause == "dependency_unreachable") &&
        bypasses_cluster_dns(pod_spec(one.pod))) {
        if (auto lookup = failed_cluster_lookup(one)) {
            seen.insert(seen.begin(), std::move(*lookup));
            subcause = "dns_misconfigured";
        }
    }
    if (reason)
        seen.insert(seen.begin(), observation(title_of(one.pod), field, reason->line));
    if (reason && subcause == "port_in_use")
        add_port_holders(one, reason->line, seen);
    add_settings(one, subcause, seen);
    if (subcause.empty())
        seen.push_back(end_of_log);
    finding found = one.found(cause::app_crash, subcause, std::move(seen));
    if (subcause.empty() && *log && !(*log)->last_error.empty())
        found.detail += ": " + (*log)->last_error;
    found.advice_command = fmt::format("{} -c {}{}", kubectl("logs", target_of(one.pod)),
                                       shell_word(one.name), previous ? " --previous" : "");
    if (subcause == "dns_misconfigured")
        offer_dns_fix(found, one.pod, one.cache);
    if (reason && reason->is_failed_call() && subcause != "dns_misconfigured")
        return with_calls(one, std::move(found), *log);
    return diagnosis::of(std::move(found), container_causes);
}

} // namespace belay::kubernetes
