#include "kubernetes/cluster/documents.hpp"
#include "kubernetes/cluster/snapshot.hpp"
#include "kubernetes/engine/investigation.hpp"
#include "support/json/json_text.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"

using namespace belay;
using namespace belay::kubernetes;

namespace {

/// The causes that get this verdict, in their fixed order.
std::string causes_with(outcome verdict, cluster& source, const target& subject) {
    std::string names;
    for (const std::string_view name : cause_names())
        if (validate(source, subject, parse_cause(name).value()).verdict == verdict)
            names.append(names.empty() ? "" : " ").append(name);
    return names;
}

std::shared_ptr<snapshot> stored_workloads() {
    return *snapshot::load(test::source_path("tests/plugins/kubernetes/workloads/snapshot"));
}

json::value truths() {
    return json::parse(
        test::read_text(test::source_path("tests/plugins/kubernetes/workloads/truth.json")));
}

json::value merged(const json::value& base, const json::value& patch) {
    json::object fields = base.as_object();
    support::merge_patch(fields, patch.as_object());
    return fields;
}

/// cases.yaml explains its own form.
void fill(snapshot& source, const json::value& defaults, const json::value& scene) {
    std::size_t count = 0;
    for (const json::value& item : list_at(scene, "objects")) {
        const json::key_value_pair& entry = *item.as_object().begin();
        json::value object = merged(defaults.at(entry.key()), entry.value());
        if (entry.key() == "Event")
            object.at("metadata").as_object()["name"] = std::to_string(++count);
        json::object list{{"kind", "List"}};
        list["items"].emplace_array().push_back(std::move(object));
        source.add(std::move(list));
    }
    if (!true_at(scene, "events_unread"))
        source.add(json::object{{"kind", "EventList"}}, "shop");
    if (!true_at(scene, "node_unread"))
        source.add(defaults.at("Node"));
}

} // namespace

BOOST_AUTO_TEST_SUITE(rules)

BOOST_AUTO_TEST_CASE(each_workload_has_its_true_cause_confirmed_and_no_other) {
    const auto source = stored_workloads();
    const json::value all = truths();
    std::set<std::string_view> covered;
    for (const json::key_value_pair& truth : all.as_object()) {
        BOOST_TEST_INFO_SCOPE(truth.key());
        const target subject = target::from(truth.value(), *source);
        const std::string_view true_cause = text_at(truth.value(), "cause");
        const std::string gave_up = truth.key() == "crash-job" ? " job_failed" : "";
        BOOST_TEST(causes_with(outcome::confirmed, *source, subject) ==
                   std::string(true_cause) + gave_up);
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

BOOST_AUTO_TEST_CASE(hard_cases) {
    const json::array scenes =
        *read_documents(test::source_path("tests/plugins/kubernetes/cases.yaml"), 1 << 20);
    const json::value& all = scenes.at(0);
    for (const json::key_value_pair& entry : all.at("cases").as_object()) {
        BOOST_TEST_INFO_SCOPE(entry.key());
        const json::value& scene = entry.value();
        snapshot source;
        fill(source, all.at("defaults"), scene);
        const target subject{std::string(scene.at("objects").at(0).as_object().begin()->key()),
                             "shop", "web"};
        BOOST_TEST(causes_with(outcome::confirmed, source, subject) == text_at(scene, "confirmed"));
        const std::string open = causes_with(outcome::inconclusive, source, subject);
        for (const json::value& name : list_at(scene, "inconclusive"))
            BOOST_TEST(test::contains(open, name.as_string()));
    }
}

BOOST_AUTO_TEST_SUITE_END()
