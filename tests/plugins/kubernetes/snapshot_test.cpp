#include "kubernetes/cluster/documents.hpp"
#include "kubernetes/cluster/snapshot.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"

using namespace belay;
using namespace belay::kubernetes;

namespace {

struct snapshot_folder : test::scratch_folder {
    std::shared_ptr<snapshot> load() const { return *snapshot::load(path()); }
    std::string problem() const { return snapshot::load(path()).error().message; }
};

std::string names_in(const page& found) {
    std::string names;
    for (const json::value& item : found.items)
        names += name_of(item);
    return names;
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(snapshots, snapshot_folder)

BOOST_AUTO_TEST_CASE(every_form_of_file_is_listed_selected_and_paged) {
    write("a.json", "\xEF\xBB\xBF"
                    R"({"kind": "Pod", "metadata": {"name": "a", "namespace": "shop"}})");
    write("deep/b.YML",
          "---\r\nkind: Pod\r\nmetadata: {name: b, namespace: shop, labels: {tier: '1'}}\r\n---\r\n"
          "kind: List\r\nitems:\r\n- {kind: Pod, metadata: {name: c, namespace: shop}}\r\n---\r\n");
    write(
        "shop/pods.json",
        R"({"kind": "PodList", "apiVersion": "v1", "items": [{"metadata": {"name": "d", "namespace": "shop"}}]})");
    write("notes.json", "[1]");
    const auto source = load();
    list_query query{.type = built_in("Pod"), .ns = "shop", .limit = 3};
    BOOST_TEST(names_in(*source->list(query)) == "abc");
    query.continue_token = source->list(query)->next;
    BOOST_TEST(names_in(*source->list(query)) == "d");
    for (const auto& [labels, names] : std::map<std::string, std::string>{
             {"tier=1", "b"}, {"tier!=1", "acd"}, {"tier in (1, 2),tier", "b"}, {"!tier", "acd"}})
        BOOST_TEST(names_in(*source->list({.type = built_in("Pod"), .labels = labels})) == names);
    BOOST_TEST(!source->list({.type = built_in("Pod"), .labels = "a=(b"}).has_value());
}

BOOST_AUTO_TEST_CASE(objects_and_logs_load_with_a_bom_crlf_or_utf16) {
    write("мой дамп/pod a.yaml",
          "\uFEFFkind: Pod\r\nmetadata:\r\n  name: a\r\n  namespace: shop\r\n"
          "exits: {a: 127.0, b: '127', c: none}\r\nnote: сбой 故障");
    write("мой дамп/shop/a/app.log", "\uFEFFсбой\r\n故障");
    write("мой дамп/shop/a/wide.log", std::string("\xFF\xFEx\0", 4));
    const auto source = load();
    const json::value pod = *source->get(built_in("Pod"), "shop", "a");
    BOOST_TEST(text_at(pod, "note") == "сбой 故障");
    BOOST_TEST(number_at(pod, "exits.a") == 127);
    BOOST_TEST(number_at(pod, "exits.b") == 127);
    BOOST_TEST(number_at(pod, "exits.c", -1) == -1);
    BOOST_TEST(*source->log({"shop", "a", "app", false, 5}) == "сбой\n故障\n");
    BOOST_TEST(*source->log({"shop", "a", "wide", false, 5}) == "x\n");
    write("latin.yaml", "kind: Pod\nnote: caf\xE9");
    BOOST_TEST(test::contains(load()->skipped_files().at(0), "latin.yaml: line 2 is not UTF-8"));
}

BOOST_AUTO_TEST_CASE(a_missing_object_is_withheld_and_never_absent) {
    write("shop/events.json", R"({"kind": "EventList", "items": []})");
    write("pod.yaml", "{kind: Pod, metadata: {name: a, namespace: shop}}");
    const auto source = load();
    const auto withheld = [](const auto& read) {
        return !read && read.error().reason == read_error::why::withheld;
    };
    BOOST_TEST(withheld(source->get(built_in("Pod"), "shop", "b")));
    BOOST_TEST(withheld(source->list({.type = built_in("Pod"), .ns = "other"})));
    BOOST_TEST(withheld(source->list({.type = built_in("Secret"), .ns = "shop"})));
    BOOST_TEST(source->list({.type = built_in("Event"), .ns = "shop"})->items.empty());
    BOOST_TEST(source->list({.type = built_in("Pod"), .ns = "shop"})->partial);
}

BOOST_AUTO_TEST_CASE(a_dump_holds_each_containers_current_log) {
    write("pod.yaml", "{kind: Pod, metadata: {name: a, namespace: shop}, status: "
                      "{containerStatuses: [{name: app, state: {waiting: {}}}]}}");
    write("shop/a/logs.txt", "==== START logs for container proxy of pod shop/a ====\nproxying\n"
                             "==== END logs for container proxy of pod shop/a ====\n"
                             "==== START logs for container app of pod shop/a ====\none\ntwo\nthree"
                             "==== END logs for container app of pod shop/a ====\n");
    std::filesystem::create_symlink(write("private", "private"), path("shop/a/linked.log"));
    const auto source = load();
    BOOST_TEST(*source->log({"shop", "a", "proxy", false, 5}) == "proxying\n");
    BOOST_TEST(*source->log({"shop", "a", "app", true, 2}) == "two\nthree\n");
    BOOST_TEST(!source->log({"shop", "a", "proxy", true, 5}).has_value());
    BOOST_TEST(!source->log({"shop", "a", "linked", false, 5}).has_value());
}

BOOST_AUTO_TEST_CASE(a_bad_folder_or_file_is_named) {
    BOOST_TEST(test::contains(problem(), "holds no Kubernetes objects"));
    BOOST_TEST(test::contains(snapshot::load(path("gone")).error().message, "No such file"));
    std::string bomb = "a0: &a0 [x, x]\n";
    for (int level = 1; level < 40; ++level)
        bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", level, level - 1);
    for (const std::string& text :
         {std::string(R"({"kind": "List", "items": [{)"), std::string(","), std::string(5000, '['),
          "a: " + std::string(2'000'000, '['), bomb}) {
        write("pods.json", text);
        BOOST_TEST(test::contains(problem(), "pods.json: "));
    }
}

BOOST_AUTO_TEST_CASE(a_time_may_have_a_space_and_any_zone) {
    BOOST_TEST(time_text(parse_time("2026-03-01 13:00:00.5+01:00").value()) ==
               "2026-03-01T12:00:00Z");
}

BOOST_AUTO_TEST_CASE(the_shipped_role_reads_every_built_in_kind_but_secrets) {
    const auto documents =
        read_documents(test::source_path("host/deployments/cluster/base.yaml"), 1 << 20);
    std::set<std::string> granted;
    for (const json::value& rule : list_at(item_with(*documents, "kind", "ClusterRole"), "rules"))
        for (const json::value& resource : list_at(rule, "resources"))
            granted.insert(plain_text(resource) + '.' + plain_text(rule.at("apiGroups").at(0)));
    for (const resource_type& type : built_in_types())
        BOOST_TEST(granted.contains(fmt::format("{}.{}", type.plural, type.group())) ==
                       (type.kind != "Secret"),
                   type.kind);
}

BOOST_AUTO_TEST_CASE(yaml_that_is_written_reads_back_the_same) {
    const json::value value =
        json::parse(R"({"text": ["80", "true", "null", "", "a: b", "x\ny", "журнал"],
        "other": [80, 1.5, false, null, {}, []]})");
    BOOST_TEST(read_documents(write("a.yaml", to_yaml(value)), 1000)->at(0) == value);
}

BOOST_AUTO_TEST_SUITE_END()
