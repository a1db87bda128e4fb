#include "runbook/report.hpp"

#include "support/text/text.hpp"

#include <fmt/format.h>

#include <cctype>

namespace belay::kubernetes {
namespace {

constexpr std::size_t max_other_findings = 50;
constexpr std::size_t max_unexplained_observations = 12;
constexpr std::size_t brief_items = 4;
constexpr std::size_t brief_value_bytes = 200;

target asked_target(const scope& asked) {
    if (!asked.objects.empty())
        return asked.objects.front();
    return {"Namespace", asked.ns, asked.ns.empty() ? "*" : asked.ns};
}

/// The worst root cause of the first object that has one.
std::optional<finding> root_cause(cluster& source, const scope& asked,
                                  const engine_options& options) {
    for (const target& object : asked.objects) {
        std::vector<finding> roots = explain(source, object, options);
        if (roots.empty())
            continue;
        // The list is cut when it is written out, and must keep what was asked about.
        std::vector<target>& affected = roots.front().affects;
        if (const auto at = std::ranges::find(affected, object); at != affected.end())
            std::rotate(affected.begin(), at, std::next(at));
        return std::move(roots.front());
    }
    return std::nullopt;
}

/// A trace from one object sees only its own path to the root cause. This adds the other affected
/// objects, which the scan found.
void add_other_victims(finding& root, const std::vector<finding>& scanned) {
    std::set<target> listed(root.affects.begin(), root.affects.end());
    for (const finding& other : scanned)
        if (is_same_fault(root, other))
            std::ranges::copy_if(other.affects, std::back_inserter(root.affects),
                                 [&](const target& one) { return listed.insert(one).second; });
}

/// For objects with no known fault: `healthy` if that holds of them all, else why it does not.
void judge_health(cluster& source, const scope& asked, const engine_options& options,
                  json::object& report) {
    const std::string not_found =
        asked.unmatched.empty()
            ? ""
            : fmt::format("What was asked about, \"{}\", was not found in the namespace {}. ",
                          asked.unmatched, asked.ns);
    std::optional<finding> first;
    for (const target& object : asked.objects) {
        judgement judged = validate(source, object, cause::healthy, {}, options);
        if (judged.verdict != outcome::confirmed || !judged.found) {
            report["target"] = to_json(object);
            report["reason"] =
                object.name == asked.unmatched
                    ? not_found + "Check its name and namespace, and that you may read it."
                    : fmt::format("{}No rule finds a cause for {}, and it is not shown to be "
                                  "healthy either.",
                                  not_found, display_name(object));
            report["observations"] = to_json(judged.seen);
            return;
        }
        if (!first)
            first = std::move(judged.found);
    }
    if (asked.is_about_metrics)
        report["reason"] = fmt::format(
            "{}The status of {} shows no fault. What the alert measures is not checked.", not_found,
            display_name(asked.objects.front()));
    else if (not_found.empty() && first)
        report["finding"] = to_json(*first);
    else
        report["reason"] = fmt::format("{}The closest match, {}, is healthy.", not_found,
                                       display_name(asked.objects.front()));
}

std::string scanned_place(const cluster& source, const scope& asked) {
    if (!asked.ns.empty())
        return "the namespace " + asked.ns;
    const std::vector<std::string> allowed = source.allowed_namespaces();
    return allowed.empty() ? "any namespace"
                           : fmt::format("the allowed namespaces, {}", fmt::join(allowed, ", "));
}

void describe_no_finding(std::string_view place, const scan_result& scanned, json::object& report) {
    std::string reason =
        scanned.objects_checked == 0
            ? fmt::format("There is nothing to check in {}.", place)
            : fmt::format("No rule finds a cause in {} ({} checked). Latency, and errors inside "
                          "applications, are not checked.",
                          place, support::count_of(scanned.objects_checked, "object"));
    if (!scanned.unread.empty())
        reason += fmt::format(" Not read: {}.", fmt::join(scanned.unread, ", "));
    if (scanned.muted > 0)
        reason += fmt::format(" The config mutes {}.", support::count_of(scanned.muted, "finding"));
    report["reason"] = reason;

    evidence seen;
    for (const symptom& unexplained : scanned.unexplained)
        for (const observation& one : unexplained.seen)
            if (seen.size() < max_unexplained_observations)
                seen.push_back(one);
    report["observations"] = to_json(seen);
}

json::array other_findings(const std::vector<finding>& findings, const json::value& answer) {
    json::array others;
    for (const finding& other : findings) {
        if (others.size() == max_other_findings ||
            (other.subject == target_in(answer) &&
             cause_name(other.cause) == text_at(answer, "cause")))
            continue;
        json::object fields = to_json(other.subject);
        fields["cause"] = cause_name(other.cause);
        if (!other.subcause.empty())
            fields["subcause"] = other.subcause;
        fields["summary"] = other.summary;
        others.emplace_back(std::move(fields));
    }
    return others;
}

/// A long value keeps both ends: a message starts with what failed, and ends with why.
std::string observation_line(const json::value& one) {
    const std::string_view value = support::trim(text_at(one, "value"));
    std::string shown(value);
    if (value.size() > brief_value_bytes) {
        const std::size_t half = brief_value_bytes / 2;
        shown = support::shorten(value, half)
                    .append(value.substr(support::utf8_prefix(value, value.size() - half).size()));
    }
    // An event's count and time are in the runbook, and cost a model many tokens.
    const std::string_view field = text_at(one, "field");
    return fmt::format("{} {}: {}", text_at(one, "object"), field.substr(0, field.find(" (x")),
                       support::printable_line(shown));
}

/// "Affects: Deployment web, Service web and 3 more". Pods are left out.
std::string affected_names(const json::value& found) {
    const json::array& affected = list_at(found, "affects");
    std::vector<std::string> names;
    std::int64_t count = number_at(found, "affects_count", std::ssize(affected));
    for (const json::value& one : affected) {
        if (text_at(one, "kind") == "Pod")
            --count;
        else if (names.size() < brief_items)
            names.push_back(fmt::format("{} {}", text_at(one, "kind"), text_at(one, "name")));
    }
    const std::int64_t more = count - std::ssize(names);
    return names.empty() ? ""
                         : fmt::format("\nAffects: {}{}", fmt::join(names, ", "),
                                       more > 0 ? fmt::format(" and {} more", more) : "");
}

/// The first few items, a line each.
std::string short_list(std::string_view title, const json::array& items,
                       std::string (*line)(const json::value&)) {
    std::string text = items.empty() ? "" : fmt::format("\n{}:", title);
    for (const json::value& item : std::span(items.data(), std::min(items.size(), brief_items)))
        text += fmt::format("\n- {}", line(item));
    if (items.size() > brief_items)
        text += fmt::format("\n- and {} more", items.size() - brief_items);
    return text;
}

} // namespace

reading<void> check_reachable(cluster& source, const scope& asked) {
    if (asked.objects.empty())
        return {};
    const target& object = asked.objects.front();
    const resource_type* type = type_named(built_in_types(), object.kind);
    if (!type || !object_path(*type, object.ns, object.name))
        return {};
    const auto read = source.get(*type, object.ns, object.name);
    if (!read && read.error().reason == read_error::why::failed)
        return read.error();
    return {};
}

json::object failed_report(const scope& asked, std::string_view reason) {
    return {{"target", to_json(asked_target(asked))}, {"reason", reason}};
}

json::object diagnose(cluster& source, const scope& asked, const engine_options& options) {
    const auto scanned = scan(source, asked.ns, options);
    // A role may allow one object to be read, and no list.
    const bool has_object = !asked.objects.empty() && asked.unmatched.empty();
    if (!scanned && (!has_object || scanned.error().reason == read_error::why::failed))
        return failed_report(asked, scanned.error().message);

    json::object report{{"target", to_json(asked_target(asked))}, {"scanned", true}};
    if (auto root = root_cause(source, asked, options)) {
        if (scanned)
            add_other_victims(*root, scanned->findings);
        report["finding"] = to_json(*root);
    } else if (const reading<void> reached = check_reachable(source, asked); !reached) {
        return failed_report(asked, reached.error().message);
    } else if (!asked.objects.empty()) {
        judge_health(source, asked, options, report);
    } else if (!scanned->findings.empty()) {
        report["finding"] = to_json(scanned->findings.front());
    } else {
        describe_no_finding(scanned_place(source, asked), *scanned, report);
    }
    if (scanned) {
        json::array others = other_findings(scanned->findings, object_field(report, "finding"));
        report["others"] = std::move(others);
    }
    return report;
}

std::string verdict_line(const json::value& report) {
    const json::value& found = value_at(report, "finding");
    if (found.is_null())
        return fmt::format("Inconclusive. {}", text_at(report, "reason"));
    return fmt::format("Confirmed: {}. {}", finding_title(found), summary_without_subject(found));
}

std::string brief_for_model(const json::value& report) {
    std::string text = verdict_line(report);
    text += short_list("Evidence", list_at(report, "finding.evidence"), observation_line);
    text += short_list("Unexplained", list_at(report, "observations"), observation_line);
    text += affected_names(value_at(report, "finding"));
    text +=
        short_list("Fix, already in the runbook", list_at(report, "finding.steps"),
                   [](const json::value& one) { return std::string(text_at(one, "description")); });
    return text + short_list("Separate faults", list_at(report, "others"), finding_title);
}

std::string note_for_user(const json::value& report) {
    std::string text = "There is no runbook, but this is what code found.\n" + verdict_line(report);
    text += short_list("Evidence", list_at(report, "finding.evidence"), observation_line);
    text += short_list("Unexplained", list_at(report, "observations"), observation_line);
    return text + short_list("Fix", list_at(report, "finding.steps"), [](const json::value& one) {
               const std::string_view command = text_at(one, "command");
               return std::string(command.empty() ? text_at(one, "description") : command);
           });
}

std::string finding_title(const json::value& found) {
    const std::string_view subcause = text_at(found, "subcause");
    return fmt::format("{}: {}{}", display_name(target_in(found)), text_at(found, "cause"),
                       subcause.empty() ? "" : fmt::format(" ({})", subcause));
}

std::string summary_without_subject(const json::value& found) {
    const std::string subject =
        fmt::format("{} {}: ", text_at(found, "kind"), text_at(found, "name"));
    std::string summary(text_at(found, "summary"));
    if (summary.size() > subject.size() && summary.starts_with(subject)) {
        summary.erase(0, subject.size());
        summary[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(summary[0])));
    }
    return summary;
}

bool concerns(const finding& found, const target& object) {
    return found.subject == object || std::ranges::count(found.affects, object) > 0;
}

} // namespace belay::kubernetes
