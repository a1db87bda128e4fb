#include "runbook/compose.hpp"

#include "runbook/citations.hpp"
#include "runbook/commands.hpp"
#include "runbook/markdown.hpp"
#include "runbook/schema_fit.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <fmt/format.h>

namespace belay::kubernetes {
namespace {

constexpr std::size_t max_citations = 8;
constexpr std::array step_lists{"steps", "verify", "rollback"};

bool is_scan_finding(const json::value& report, const finding& found) {
    const auto is_it = [&](const json::value& listed) {
        return target_in(listed) == found.subject &&
               text_at(listed, "cause") == cause_name(found.cause);
    };
    return is_it(value_at(report, "finding")) ||
           std::ranges::any_of(list_at(report, "others"), is_it);
}

bool answers_question(const runbook_request& request, const target& claimed, const finding& found) {
    if (!request.asked)
        return true;
    const scope& asked = *request.asked;
    const std::string_view known = text_at(request.report, "finding.cause");
    if (found.cause == cause::healthy &&
        (asked.is_about_metrics || !is_one_of(known, {"", "healthy"})))
        return false;
    if (!asked.objects.empty())
        return std::ranges::any_of(asked.objects, [&](const target& one) {
            return one == claimed || concerns(found, one);
        });
    if (!asked.is_stated)
        return true;
    if (true_at(request.report, "scanned"))
        return is_scan_finding(request.report, found);
    return found.cause != cause::healthy && (asked.ns.empty() || claimed.ns == asked.ns);
}

struct confirmed_claim {
    target subject;
    json::value found;
};

/// Checks the target and cause of an answer that says `confirmed`.
result<confirmed_claim> check_claim(const runbook_request& request) {
    const auto claimed = parse_cause(text_at(request.draft, "cause"));
    if (!claimed)
        return fail("A confirmed runbook needs one of these as its cause: {}.",
                    fmt::join(cause_names(), ", "));
    const auto source = request.open();
    if (!source)
        return failure{source.error().message};
    target subject = target::from(value_at(request.draft, "target"), **source);
    if (const auto type = (*source)->find_type(subject.kind))
        subject = {type->kind, type->namespaced ? subject.ns : "", subject.name};

    const judgement judged = validate(**source, subject, *claimed, {}, request.options);
    if (judged.verdict != outcome::confirmed || !judged.found)
        return fail("{}: {} Evidence: {}", display_name(subject), judged.reason,
                    support::to_json_text(json::value(to_json(judged.seen))));
    const finding& found = judged.root ? *judged.root : *judged.found;
    if (!answers_question(request, subject, found))
        return fail("That is true of {}, but it does not answer the question about {}.",
                    display_name(subject),
                    display_name(target_in(value_at(request.report, "target"))));
    return confirmed_claim{judged.root ? found.subject : subject, to_json(found)};
}

/// The parts that code writes. `found` is null for an inconclusive runbook.
json::object checked_parts(const json::value& report, const target& subject,
                           const json::value& found) {
    json::object runbook{{"status", found.is_null() ? "inconclusive" : "confirmed"},
                         {"target", to_json(subject)}};
    for (const char* key : {"cause", "subcause", "affects_count", "fix_tested"})
        if (const json::value& value = value_at(found, key); !value.is_null())
            runbook[key] = value;
    runbook["finding"] = found.is_null() ? text_at(report, "reason") : text_at(found, "summary");
    runbook["evidence"] = list_at(found, "evidence");
    runbook["affects"] = list_at(found, "affects");
    for (const char* list : step_lists) {
        json::array steps = list_at(found, list);
        for (json::value& one : steps) {
            if (const std::string_view command = text_at(one, "command"); !command.empty()) {
                const risk rated = kubectl_risk(command);
                one.as_object()["risk"] = belay::name_of(rated);
            }
            one.as_object()["by"] = "code";
        }
        runbook[list] = std::move(steps);
    }
    if (found.is_null())
        runbook["observations"] = list_at(report, "observations");

    json::array others;
    for (const json::value& other : list_at(report, "others"))
        if (finding_title(other) != finding_title(found))
            others.push_back(other);
    runbook["other_findings"] = std::move(others);
    return runbook;
}

/// The namespace of the objects that a model names without one.
std::string namespace_of(const runbook_request& request, const target& subject) {
    return subject.ns.empty() && request.asked ? request.asked->ns : subject.ns;
}

std::vector<target> objects_of_finding(const target& subject, const json::value& found,
                                       const std::string& ns) {
    std::vector<target> objects{target_in(found)};
    if (subject.kind != "Namespace")
        objects.push_back(subject);
    for (const json::value& affected : list_at(found, "affects"))
        objects.push_back(target_in(affected));
    for (const json::value& one : list_at(found, "steps"))
        if (const std::string_view command = text_at(one, "command");
            kubectl_risk(command) != risk::read)
            std::ranges::move(objects_named_by(command, ns), std::back_inserter(objects));
    return objects;
}

/// Appends the model's steps that pass, and returns why the others were rejected.
std::vector<std::string> add_model_steps(json::object& runbook, const json::value& draft,
                                         const std::vector<target>& allowed,
                                         const std::string& ns) {
    std::vector<std::string> objections;
    for (const std::string_view list : step_lists) {
        json::array& steps = runbook[list].as_array();
        for (json::value one : list_at(draft, list)) {
            const std::string command(support::trim(text_at(one, "command")));
            const risk rated = parse_risk(text_at(one, "risk")).value_or(kubectl_risk(command));
            if (!command.empty() && !item_with(steps, "command", command).is_null())
                continue;
            const std::string objection = list == "verify" && rated != risk::read
                                              ? "a verify command must only read"
                                              : objection_to_step(command, rated, allowed, ns);
            if (!objection.empty()) {
                objections.push_back(fmt::format("The command `{}`: {}.",
                                                 support::shorten(command, 200), objection));
                continue;
            }
            if (json::object* fields = one.if_object())
                (*fields)["by"] = "model";
            steps.push_back(std::move(one));
        }
    }
    return objections;
}

/// The field of an observation that the model was shown, if the citation quotes one. The rules
/// write some of these themselves, so their text is not in the object.
std::string observed_field(const json::value& report, const json::value& citation) {
    const std::string_view quote = support::trim(text_at(citation, "quote"));
    for (const json::value& one : list_at(report, "observations"))
        if (quote.size() >= min_quote_bytes &&
            text_at(one, "object") == text_at(citation, "object") &&
            mentions(fmt::format("{}: {}", text_at(one, "field"), text_at(one, "value")), {quote}))
            return std::string(text_at(one, "field"));
    return {};
}

/// The model's hypothesis, with the place of each quote. Fails if any quote is not found.
result<json::value> check_hypothesis(const runbook_request& request, const std::string& ns) {
    json::value hypothesis = value_at(request.draft, "hypothesis");
    const std::size_t count = list_at(hypothesis, "citations").size();
    if (count == 0 || count > max_citations)
        return fail("it needs 1 to {} citations", max_citations);
    const auto source = request.open();
    if (!source)
        return failure{source.error().message};
    for (json::value& citation : hypothesis.at("citations").as_array()) {
        result<std::string> place = observed_field(request.report, citation);
        if (place->empty())
            place = locate_quote(**source, ns.empty() ? (*source)->default_namespace() : ns,
                                 text_at(citation, "object"), text_at(citation, "quote"));
        if (!place)
            return place.error();
        citation.as_object()["field"] = *place;
    }
    return hypothesis;
}

/// The runbook in the user's schema, with the fields of that schema that only the model knows.
json::value output_of(json::object runbook, const runbook_request& request) {
    if (const json::object* draft = request.draft.if_object())
        for (const auto& [name, value] : *draft)
            if (!is_one_of<std::string_view>(
                    name, {"cause", "subcause", "affects_count", "fix_tested", "observations"}) &&
                (name != "hypothesis" || !value.is_object() ||
                 !value.get_object().contains("citations")))
                runbook.emplace(name, value);
    const json::value whole = std::move(runbook);
    return fit_to_schema(whole, request.schema).value_or(whole);
}

} // namespace

stop_answer compose_runbook(const runbook_request& request) {
    const json::value& draft = request.draft;
    json::value found = value_at(request.report, "finding");
    target subject = target_in(found.is_null() ? value_at(request.report, "target") : found);
    if (text_at(draft, "status") == "confirmed" && value_at(draft, "target").is_object()) {
        auto claim = check_claim(request);
        if (!claim)
            return {.send_back = fmt::format(
                        "The runbook was not accepted. {}\nAnswer again with {}.",
                        claim.error().message,
                        found.is_null() ? "status \"inconclusive\" and no cause, or with a cause "
                                          "that the evidence shows"
                                        : "what code confirmed: " + finding_title(found))};
        subject = std::move(claim->subject);
        found = std::move(claim->found);
    } else if (found.is_null() && value_at(draft, "target").is_object() &&
               (!request.asked || request.asked->objects.empty())) {
        subject = target_in(value_at(draft, "target"));
    }

    json::object runbook = checked_parts(request.report, subject, found);
    const std::string ns = namespace_of(request, subject);
    std::vector<std::string> objections =
        add_model_steps(runbook, draft, objects_of_finding(subject, found, ns), ns);
    if (found.is_null() && map_at(draft, "hypothesis").contains("citations")) {
        if (auto hypothesis = check_hypothesis(request, ns))
            runbook["hypothesis"] = std::move(*hypothesis);
        else
            objections.push_back(fmt::format("The hypothesis: {}.", hypothesis.error().message));
    }
    if (!objections.empty() && !request.was_sent_back)
        return {.send_back = fmt::format("These parts were not accepted:\n{}\nAnswer again without "
                                         "them, or with them corrected.",
                                         fmt::join(objections, "\n"))};

    const std::string_view summary = support::trim(text_at(draft, "summary"));
    json::value code_summary = runbook.at("finding");
    runbook["summary"] = summary.empty() ? std::move(code_summary) : json::value(summary);
    runbook["summary_by"] = summary.empty() ? "code" : "model";
    stop_answer answer{.text = to_markdown(runbook, draft.is_null())};
    if (!request.schema.is_null())
        answer.output = output_of(std::move(runbook), request);
    if (!objections.empty())
        answer.note =
            fmt::format("Left out of the model's answer:\n{}", fmt::join(objections, "\n"));
    return answer;
}

} // namespace belay::kubernetes
