// The session's state holds the latest `scope`, and the `report` that its scan gave.
#include "runbook/hooks.hpp"

#include "runbook/alert_group.hpp"
#include "runbook/compose.hpp"
#include "runbook/schema_fit.hpp"
#include "tools/register.hpp"

#include <stdexcept>

namespace belay::kubernetes {
namespace {

constexpr std::chrono::seconds cluster_hook_timeout(120);

std::optional<scope> stored_scope(const call& current) {
    const json::value* stored = current.state().if_contains("scope");
    return stored ? std::optional(scope::from_json(*stored)) : std::nullopt;
}

prompt_answer triage(configured_cluster& configured, const engine_options& options,
                     const user_prompt_submit& event) {
    const auto source = configured.open(event, true);
    if (!source)
        return {};
    const auto groups = group_alert(**source, parse_question(event.prompt()), options);
    if (!groups)
        throw std::runtime_error(groups.error().message);
    return {.group = groups->own, .covers = groups->covered};
}

prompt_answer propose_scan(configured_cluster& configured, user_prompt_submit& event) {
    if (event.dry_run())
        return {};
    const question asked = parse_question(event.prompt());
    scope found{.ns = asked.ns.empty() ? asked.likely_namespace : asked.ns};
    if (found.ns.empty() && !asked.all_namespaces)
        found.ns = "default";
    // If there is no cluster, the scan says why.
    if (const auto source = configured.open(event, asked.is_alert))
        found = find_scope(**source, asked, std::string(text_field(event.state(), "namespace")));
    // A follow-up such as "Continue." is about the same thing.
    if (const auto earlier = stored_scope(event); earlier && !found.is_stated) {
        found = *earlier;
        found.is_follow_up = !event.asked_before() || earlier->is_follow_up;
    }
    found.is_about_metrics |= asked.is_about_metrics;

    event.update_state("scope", found.to_json());
    event.update_state("report", nullptr);
    if (asked.is_alert || event.state().contains("is_alert"))
        event.update_state("is_alert", asked.is_alert);
    json::object input;
    if (found.ns.empty())
        input["all_namespaces"] = true;
    else
        input["namespace"] = found.ns;
    input["about"] = found.about();
    return {.calls = {{"scan_namespace", std::move(input)}}};
}

/// Small models follow the latest message more closely than the system prompt.
result_answer suggest_next_step(post_tool_use& done) {
    if (const auto asked = stored_scope(done); !asked || asked->is_follow_up)
        return {};
    const std::string_view next =
        done.plugin() == "kubernetes" ? text_field(done.data(), "next") : "";
    return {.context =
                std::string(next.empty() ? "If you know enough, call final_answer now." : next)};
}

std::string_view next_step(const json::value& report) {
    if (!value_at(report, "finding").is_null())
        return "Now call final_answer with a summary of this, in one or two sentences.";
    if (list_at(report, "observations").empty())
        return "Now call final_answer with a summary of this, unless the question gives a lead.";
    return "Look into what is unexplained with up to three calls, then call final_answer.";
}

bool describes_runbook(const json::value& schema) {
    return has_property(schema, "status") && has_property(schema, "target");
}

/// Whether code alone can give all that the schema requires.
bool can_fill(const json::value& schema) {
    if (schema.is_null())
        return true;
    const auto sample = compose_runbook({.schema = schema}).output;
    return describes_runbook(schema) && sample && fit_to_schema(*sample, schema);
}

stop_answer finish_run(configured_cluster& configured, const engine_options& options, stop& end) {
    runbook_request request{.draft = end.output(),
                            .report = field_or<json::value>(end.state(), "report"),
                            .asked = stored_scope(end),
                            .schema = end.output_schema(),
                            .was_sent_back = end.continuations() > 0,
                            .open = [&] { return configured.open(end); },
                            .options = options};
    const bool is_answer = end.outcome() == "answer";
    const bool is_runbook =
        request.draft.is_object() &&
        (describes_runbook(request.schema) || (value_at(request.draft, "status").is_string() &&
                                               value_at(request.draft, "target").is_object()));
    if (is_answer && (is_runbook || (end.no_model() && can_fill(request.schema)))) {
        if (request.report.is_null() && request.asked)
            request.report =
                failed_report(*request.asked, "The scan was denied, or did not finish.");
        return compose_runbook(request);
    }
    if (is_answer && request.draft.is_null() && !request.report.is_null())
        return {.note = verdict_line(request.report)};
    const bool found_something = !value_at(request.report, "finding").is_null() ||
                                 !list_at(request.report, "observations").empty();
    if (request.report.is_null() || (!found_something && end.outcome() != "limit") || is_answer)
        return {};
    return {.note = note_for_user(request.report)};
}

tool_result scan_about(configured_cluster& configured, const engine_options& options,
                       tool_call& call) {
    const auto source = configured.open(call);
    std::string ns;
    if (!field_or(call.input(), "all_namespaces", false))
        ns = source ? target::from(call.input(), **source).ns
                    : text_field(call.input(), "namespace");
    scope asked{.ns = ns, .objects = parse_about(text_field(call.input(), "about"), ns)};
    const auto stored = stored_scope(call);
    // Only the scan for the question counts, so that no later call can change the answer.
    const bool is_first =
        stored && stored->about() == asked.about() && !call.state().contains("report");
    if (is_first) {
        asked.unmatched = stored->unmatched;
        asked.is_about_metrics = stored->is_about_metrics;
    }

    const json::value report =
        source ? diagnose(**source, asked, options) : failed_report(asked, source.error().message);
    if (is_first)
        call.update_state("report", report);
    if (!true_at(report, "scanned"))
        return tool_error(std::string(text_at(report, "reason")));

    tool_result result{.content = brief_for_model(report)};
    if (is_first)
        result.data["next"] = next_step(report);
    return result;
}

} // namespace

void add_about_input(read_tool& scan_tool, const std::shared_ptr<configured_cluster>& configured,
                     const engine_options& options) {
    json::value schema = json::parse(scan_tool.input_schema);
    schema.at("properties").as_object()["about"] = {
        {"type", "string"},
        {"maxLength", 4000},
        {"pattern", R"(^(\*|[^ /]+/[^ /]+( [^ /]+/[^ /]+){0,7})$)"},
        {"description", "For one short answer: KIND/NAME, or * for the worst finding"}};
    scan_tool.input_schema = json::serialize(schema);
    scan_tool.run_first = [configured, options](tool_call& call) -> std::optional<tool_result> {
        if (!call.input().contains("about"))
            return std::nullopt;
        return scan_about(*configured, options, call);
    };
}

void add_runbook_hooks(instance& plugin, const std::shared_ptr<configured_cluster>& configured,
                       const engine_options& options) {
    const bool scans_first = field_or(plugin.config(), "scan_first", false);
    if (scans_first)
        plugin.on_user_prompt_submit(
            [configured, options](user_prompt_submit& event) {
                return event.source() == "triage" ? triage(*configured, options, event)
                                                  : propose_scan(*configured, event);
            },
            {.timeout = cluster_hook_timeout, .can_group = true});
    const bool prompts_model = scans_first && describes_runbook(plugin.output_schema());
    plugin.on_post_tool_use(
        [prompts_model, entry = plugin.name()](post_tool_use& done) {
            remember_namespace(done, entry);
            return prompts_model ? suggest_next_step(done) : result_answer();
        },
        {.non_blocking = true});
    plugin.on_stop(
        [configured, options](stop& end) { return finish_run(*configured, options, end); },
        {.timeout = cluster_hook_timeout,
         .can_answer = scans_first && can_fill(plugin.output_schema())});
}

} // namespace belay::kubernetes
