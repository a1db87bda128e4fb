#include "kubernetes/analyzers/analyzers.hpp"
#include "kubernetes/engine/fixes.hpp"
#include "kubernetes/engine/investigation.hpp"
#include "kubernetes/runbook/scope.hpp"
#include "kubernetes/tools/tools.hpp"
#include "tests/plugins/kubernetes/rule_cases.hpp"
#include "tests/support/checks.hpp"

#include <sstream>

using namespace belay;
using namespace belay::kubernetes;

namespace {

rule_case& case_named(std::string_view name) {
    for (const auto& one : all_cases())
        if (one->name.ends_with(name))
            return *one;
    throw std::runtime_error("no such case");
}

std::vector<std::string> words_of(const json::value& text) {
    std::istringstream stream{std::string(text.as_string())};
    return {std::istream_iterator<std::string>(stream), {}};
}

/// "CAUSE/SUBCAUSE CAUSE", in the order of the table.
std::string confirmed_causes(cluster& source, const target& subject, bool with_subcauses) {
    std::vector<std::string> names;
    for (const cause_row& row : cause_table()) {
        if (const auto found = validate(source, subject, row.id).found) {
            names.emplace_back(row.name);
            if (with_subcauses && !found->subcause.empty())
                names.back() += '/' + found->subcause;
        }
    }
    return fmt::to_string(fmt::join(names, " "));
}

json::value titles_of(const std::vector<finding>& findings) {
    json::array titles;
    for (const finding& one : findings)
        titles.emplace_back(
            fmt::format("{}/{} {}", one.subject.kind, one.subject.name, cause_name(one.cause)));
    return titles;
}

void check_verdicts(rule_case& one) {
    const auto verdict_on = [&](std::string_view name, std::string_view subcause = {}) {
        return validate(one, one.subject, parse_cause(name).value(), subcause).verdict;
    };
    BOOST_TEST(confirmed_causes(one, one.subject, true) == plain_text(one.spec.at("confirmed")));
    for (const std::string& name : words_of(one.spec.at("refuted")))
        BOOST_TEST((verdict_on(name) == outcome::refuted), name << " is not refuted");
    for (const std::string& name : words_of(one.spec.at("inconclusive")))
        BOOST_TEST((verdict_on(name) == outcome::inconclusive), name << " is not inconclusive");
    // A subcause rules out its siblings. With none, they stay open.
    for (const std::string& claim : words_of(one.spec.at("confirmed"))) {
        const std::string name = claim.substr(0, claim.find('/'));
        for (const subcause_row& sibling : row_of(parse_cause(name).value()).subcauses)
            if (!claim.ends_with(fmt::format("/{}", sibling.name)))
                BOOST_TEST((verdict_on(name, sibling.name) ==
                            (claim == name ? outcome::inconclusive : outcome::refuted)),
                           "the verdict on " << sibling.name << " is wrong");
    }
}

void check_scan(rule_case& one) {
    const scan_result scanned = *scan(one, "shop");
    const json::object& expected = one.spec.as_object();
    if (expected.contains("findings"))
        BOOST_TEST(titles_of(scanned.findings) == expected.at("findings"));
    if (expected.contains("warnings"))
        BOOST_TEST(titles_of(scanned.warnings) == expected.at("warnings"));
    if (expected.contains("steps"))
        BOOST_TEST(std::ssize(scanned.findings.at(0).steps) == number_at(one.spec, "steps"));
    for (const json::value& title : list_at(one.spec, "explains")) {
        const target asked = parse_about(plain_text(title), "shop").at(0);
        const std::vector<finding> roots = explain(one, asked);
        BOOST_TEST((!roots.empty() && is_same_fault(roots.front(), scanned.findings.at(0))),
                   title << " is not explained");
    }
    if (!expected.contains("fix") && !expected.contains("shows"))
        return;
    BOOST_REQUIRE(!scanned.findings.empty());
    const finding& first = scanned.findings.front();
    if (expected.contains("fix"))
        BOOST_TEST(first.fix_tested == expected.at("fix").is_string());
    BOOST_TEST(test::contains(first.steps.front().command, text_at(one.spec, "fix")));
    BOOST_TEST(test::contains(json::serialize(to_json(first)), text_at(one.spec, "shows")));
}

engine_options options_from(std::string_view config) {
    return *engine_options::from(json::parse(config).as_object());
}

} // namespace

BOOST_AUTO_TEST_SUITE(rules)

BOOST_AUTO_TEST_CASE(each_case_gets_its_verdicts_and_findings) {
    for (const auto& one : all_cases()) {
        BOOST_TEST_INFO_SCOPE(one->name);
        check_verdicts(*one);
        check_scan(*one);
    }
}

BOOST_AUTO_TEST_CASE(each_cause_and_subcause_has_a_case_and_is_documented) {
    std::set<std::string> confirmed;
    for (const auto& one : all_cases())
        for (const std::string& claim : words_of(one->spec.at("confirmed")))
            confirmed.insert({claim, claim.substr(0, claim.find('/'))});
    const std::string docs = test::read_text(test::source_path("docs/kubernetes-causes.md"));
    for (const cause_row& row : cause_table()) {
        BOOST_TEST(confirmed.erase(std::string(row.name)) == 1U, row.name << " has no case");
        std::vector<std::string> names;
        for (const subcause_row& one : row.subcauses) {
            BOOST_TEST(confirmed.erase(fmt::format("{}/{}", row.name, one.name)) == 1U,
                       one.name << " has no case");
            names.push_back(fmt::format("`{}`", one.name));
        }
        const std::string line = fmt::format("\n| `{}` | {} |", row.name, fmt::join(names, ", "));
        BOOST_TEST(docs.find(line) != docs.npos, "the docs lack" << line);
    }
    BOOST_TEST(confirmed.empty(),
               "not in the table: " << fmt::to_string(fmt::join(confirmed, " ")));
}

BOOST_AUTO_TEST_CASE(the_validation_tool_takes_each_cause) {
    const std::vector<read_tool> tools = diagnosis_tools({});
    const json::value schema =
        json::parse(std::ranges::find(tools, "validate_diagnosis", &read_tool::name)->input_schema);
    BOOST_TEST(value_at(schema, "properties.cause.enum") == json::value_from(cause_names()));
}

BOOST_AUTO_TEST_CASE(the_shipped_role_grants_all_that_the_rules_read) {
    const json::array documents =
        *read_documents(test::source_path("host/deployments/cluster/base.yaml"), 1 << 20);
    std::set<std::string> granted;
    for (const json::value& rule : list_at(item_with(documents, "kind", "ClusterRole"), "rules"))
        if (value_at(rule, "verbs") == json::array{"get", "list"})
            for (const json::value& group : list_at(rule, "apiGroups"))
                for (const json::value& resource : list_at(rule, "resources"))
                    granted.insert(plain_text(group) + '/' + plain_text(resource));
    std::set<std::string> needed;
    for (const auto& one : all_cases()) {
        faulty_cluster recording(*one);
        BOOST_TEST(scan(recording, "shop").has_value());
        for (const std::string& kind : recording.kinds_read)
            if (const resource_type* type = type_named(built_in_types(), kind))
                needed.insert(fmt::format("{}/{}", type->group(), type->plural));
            else if (kind == "log")
                needed.insert("/pods/log");
    }
    BOOST_TEST(needed.size() > 20U);
    for (const std::string& resource : needed)
        BOOST_TEST(granted.contains(resource), resource << " is not granted");
}

BOOST_AUTO_TEST_CASE(a_cron_job_does_not_undo_a_patch_of_its_job) {
    const json::value job = json::parse(R"({"kind": "Job", "spec": {"suspend": true},
        "metadata": {"name": "a", "ownerReferences": [{"kind": "CronJob", "name": "b"}]}})");
    finding found = make_finding(job, cause::suspended, "job_suspended", {});
    offer_fix(found, job, {"Resume it.", {{"/spec/suspend", false}}},
              [](const json::value& changed) { return true_at(changed, "spec.suspend"); });
    BOOST_TEST(found.fix_tested);
}

BOOST_AUTO_TEST_CASE(a_stale_crash_has_its_node_as_its_root) {
    rule_case& source = case_named("their states are stale");
    const judgement judged = validate(source, source.subject, cause::app_crash);
    BOOST_TEST(test::contains(judged.seen.back().value, "as last reported"));
    BOOST_TEST(judged.root.value().subject.kind == "Node");
}

BOOST_AUTO_TEST_CASE(another_runs_log_does_not_stand_in_for_one_that_failed_to_be_read) {
    faulty_cluster source(case_named("a crash whose next run logs something else"));
    source.fails_previous_logs = true;
    BOOST_TEST(scan(source, "shop")->findings.at(0).subcause.empty());
}

BOOST_AUTO_TEST_CASE(a_cancelled_scan_stops_reading_and_gives_no_findings) {
    const auto source = stored_workloads();
    faulty_cluster whole(*source);
    BOOST_REQUIRE(scan(whole, "").has_value());
    BOOST_REQUIRE(whole.reads > 20U);
    for (const std::size_t reads : {std::size_t{0}, std::size_t{5}, whole.reads / 2}) {
        faulty_cluster cancelled(*source);
        cancelled.cancel_after = reads;
        BOOST_TEST(!scan(cancelled, "").has_value());
        // The current object's analyzer may still make a few reads.
        BOOST_TEST(cancelled.reads <= reads + 10);
    }
}

BOOST_AUTO_TEST_CASE(a_scan_of_all_namespaces_finds_what_those_of_each_do) {
    const auto source = stored_workloads();
    const json::value all = truths();
    std::set<std::pair<target, cause>> of_each;
    std::set<std::pair<target, cause>> of_all;
    for (const json::key_value_pair& truth : all.as_object()) {
        const scan_result scanned = *scan(*source, target::from(truth.value(), *source).ns);
        for (const finding& one : scanned.findings)
            of_each.emplace(one.subject, one.cause);
    }
    const scan_result scanned = *scan(*source, "");
    for (const finding& one : scanned.findings)
        of_all.emplace(one.subject, one.cause);
    BOOST_TEST(of_all.size() > 30U);
    BOOST_TEST((of_all == of_each));
}

BOOST_AUTO_TEST_CASE(a_gap_in_one_namespace_hides_nothing_in_another) {
    for (const char* name : {"a share that cannot be mounted", "a wrong target port"}) {
        faulty_cluster source(case_named(name));
        const json::value alone = titles_of(scan(source, "shop")->findings);
        source.lacks_other_namespaces = true;
        BOOST_TEST(alone.as_array().size() == 1U);
        BOOST_TEST(titles_of(scan(source, "")->findings) == alone);
    }
}

BOOST_AUTO_TEST_CASE(a_scan_names_what_it_could_not_read) {
    faulty_cluster source(case_named("a wrong password"));
    BOOST_TEST(scan(source, "shop")->unread.empty());
    source.failures = {{"Ingress", {"403", read_error::why::withheld, true}}, {"log", {"500"}}};
    const scan_result scanned = *scan(source, "shop");
    BOOST_TEST(scanned.unread == std::vector<std::string>({"Ingress", "some logs"}));
    BOOST_TEST(scanned.findings.at(0).subcause.empty());
}

BOOST_AUTO_TEST_CASE(a_muted_finding_is_counted_and_can_still_be_validated) {
    rule_case& source = case_named("a stranger with the same labels");
    const engine_options options =
        options_from(R"({"mute": [{"name": "str*", "cause": "app_crash"}, {"kind": "Job"}]})");
    const scan_result scanned = *scan(source, "shop", options);
    BOOST_TEST(titles_of(scanned.findings) == json::parse(R"(["Pod/canary app_crash"])"));
    BOOST_TEST(scanned.muted == 1U);
    BOOST_TEST(validate(source, {"Pod", "shop", "stray"}, cause::app_crash, {}, options)
                   .found.has_value());
    const auto typo =
        engine_options::from(json::parse(R"({"mute": [{"cause": "crash"}]})").as_object());
    BOOST_TEST(test::contains(typo.error().message, "\"crash\" is not a cause"));
}

BOOST_AUTO_TEST_CASE(an_operators_log_signature_names_a_subcause) {
    const test::scratch_folder folder;
    const auto with_file = [&](std::string_view text) {
        return engine_options::from(
            {{"log_signatures", folder.write("signatures", text).string()}});
    };
    const auto options = with_file("\xEF\xBB\xBF# Ours\r\nbad_flag unknown flag --\\w+\r\n");
    const auto scanned = scan(case_named("a crash that no signature knows"), "shop", *options);
    BOOST_TEST(scanned->findings.at(0).subcause == "bad_flag");
    for (const char* text : {"fine a\nbroken (a\n", "# Ours\rbroken (a\r"})
        BOOST_TEST(test::contains(with_file(text).error().message, "line 2"));
}

BOOST_AUTO_TEST_CASE(each_workload_has_its_true_cause_confirmed_and_no_other) {
    const auto source = stored_workloads();
    const json::value all = truths();
    std::set<std::string_view> covered;
    for (const json::key_value_pair& truth : all.as_object()) {
        BOOST_TEST_INFO_SCOPE(truth.key());
        const target subject = target::from(truth.value(), *source);
        const std::string_view true_cause = text_at(truth.value(), "cause");
        const std::string extra_cause = truth.key() == "crash-job" ? " job_failed" : "";
        BOOST_TEST(confirmed_causes(*source, subject, false) ==
                   std::string(true_cause) + extra_cause);
        BOOST_TEST(!validate(*source, subject, parse_cause(true_cause).value()).seen.empty());
        covered.insert(true_cause);
    }
    BOOST_TEST(covered.size() == 17U);
}

BOOST_AUTO_TEST_CASE(a_scan_finds_what_validation_confirms) {
    const auto source = stored_workloads();
    const json::value all = truths();
    for (const json::key_value_pair& truth : all.as_object()) {
        BOOST_TEST_INFO_SCOPE(truth.key());
        const target subject = target::from(truth.value(), *source);
        const scan_result report = *scan(*source, subject.ns);
        std::string_view found = "healthy";
        for (const finding& one : report.findings) {
            BOOST_TEST(cause_name(one.cause) == text_at(truth.value(), "cause"));
            BOOST_TEST((validate(*source, one.subject, one.cause, one.subcause).verdict ==
                        outcome::confirmed));
            if (one.subject == subject || std::ranges::count(one.affects, subject) > 0)
                found = cause_name(one.cause);
        }
        BOOST_TEST(found == text_at(truth.value(), "cause"));
    }
}

BOOST_AUTO_TEST_CASE(a_crash_comes_with_its_scrubbed_log) {
    const auto source = stored_workloads();
    const judgement judged =
        validate(*source, target::from(truths().at("crash"), *source), cause::app_crash);
    BOOST_TEST(judged.seen.back().field == "previous log[app]");
    BOOST_TEST(judged.seen.back().value ==
               "connecting to postgres://shop:[hidden]@db/shop\nFATAL: relation orders is missing");
}

BOOST_AUTO_TEST_SUITE_END()
