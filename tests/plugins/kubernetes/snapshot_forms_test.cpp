// One crashing pod, in each snapshot format; and which lists count as complete.
#include "kubernetes/cluster/scoped_cluster.hpp"
#include "kubernetes/cluster/snapshot.hpp"
#include "tests/plugins/kubernetes/write_archive.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"

using namespace belay;
using namespace belay::kubernetes;

namespace {

using file_set = std::vector<std::pair<std::string, std::string>>;

const std::string web_fields =
    R"("metadata": {"name": "web", "namespace": "shop"}, "spec": {"containers": [{"name": "app"}]})";
const std::string web_json = R"({"apiVersion": "v1", "kind": "Pod", )" + web_fields + "}\n";
const std::string web_yaml =
    "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\n  namespace: shop\n"
    "spec:\n  containers:\n  - name: app\n";
const std::string db_yaml =
    "apiVersion: v1\nkind: Service\nmetadata: {name: db, namespace: shop}\n";
const std::string marked_log = "==== START logs for container app of pod shop/web ====\nrefused\n"
                               "==== END logs for container app of pod shop/web ====\n";

std::string list_text(std::string_view kind, std::string_view items, std::string_view more = "") {
    return fmt::format(R"({{"kind": "{}", "apiVersion": "v1", {} "items": [{}]}})"
                       "\n",
                       kind, more, items);
}

std::string utf16_of(std::string_view ascii) {
    std::string wide = "\xFF\xFE";
    for (const char letter : ascii)
        wide.append({letter, '\0'});
    return wide;
}

struct snapshot_files : test::scratch_folder {
    std::filesystem::path folder_of(const file_set& files) {
        const std::string name = fmt::format("dump {}", ++count);
        for (const auto& [file, text] : files)
            write(fmt::format("{}/{}", name, file), text);
        return path(name);
    }

    std::filesystem::path archive_of(const file_set& files, std::string_view extension) {
        std::filesystem::path file = path(fmt::format("bundle{}.{}", ++count, extension));
        test::write_archive(file, files);
        return file;
    }

    std::shared_ptr<snapshot> open(const std::filesystem::path& root) const {
        const auto loaded = snapshot::load(root);
        BOOST_TEST_REQUIRE(loaded.has_value(), (loaded ? "" : loaded.error().message));
        return *loaded;
    }

    /// "complete", "partial" or "unread".
    std::string coverage(const file_set& files, std::string_view kind = "Pod",
                         const std::string& ns = "shop") {
        const auto listed = open(folder_of(files))->list({.type = built_in(kind), .ns = ns});
        if (!listed)
            return "unread";
        return listed->partial ? "partial" : "complete";
    }

    int count = 0;
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(snapshot_forms, snapshot_files)

BOOST_AUTO_TEST_CASE(each_layout_gives_the_pod_and_its_log_in_a_folder_or_an_archive) {
    const std::string log = "refused\n";
    const std::map<std::string, file_set> layouts{
        {"cluster-info dump",
         {{"shop/pods.json", list_text("PodList", '{' + web_fields + '}')},
          {"shop/web/logs.txt", marked_log}}},
        {"a dump in one file",
         {{"out.log", list_text("NodeList", "") + list_text("PodList", web_json) + marked_log +
                          list_text("EventList", "")}}},
        {"troubleshoot.sh",
         {{"cluster-resources/pods/shop.json", list_text("PodList", web_json)},
          {"cluster-resources/pods/logs/shop/web/app.log", log},
          {"cluster-resources/pods/logs/shop/web/app-previous.log", "older\n"}}},
        {"must-gather",
         {{"image/namespaces/shop/pods/web/web.yaml", web_yaml},
          {"image/namespaces/shop/pods/web/app/app/logs/current.log", log}}},
        {"a bare array",
         {{"resources/ns/shop/core_v1_pods.json", '[' + web_json + ']'},
          {"podlogs/shop/web/logs/app.txt", log}}},
        {"no kind",
         {{"config/pod/shop/web.json", '{' + web_fields + '}'},
          {"config/pod/shop/logs/web/app_current.log", log}}},
        {"appended YAML", {{"all.yaml", db_yaml + web_yaml + db_yaml}, {"web.log", log}}},
        {"any name",
         {{"pod output", web_json},
          {"shop/web/app.log", log},
          {"README.md", "# Notes\nA: b: c\n"}}},
        {"a pasted prompt",
         {{"pod.txt", "me@box:~$ kubectl get pod web -o yaml\n" + web_yaml + "me@box:~$ \n"},
          {"web.log", log}}},
        {"a fence in prose",
         {{"chat.md", "Look at this: it: fails\n```json\n" + web_json + "```\nAny idea?\n"},
          {"web.log", log}}},
        {"UTF-16",
         {{"pod.json", utf16_of(web_json)}, {"shop/web/app.log", utf16_of("refused\r\n")}}},
    };
    for (const auto& [layout, files] : layouts) {
        for (const auto& root :
             {folder_of(files), archive_of(files, "tar.gz"), archive_of(files, "zip")}) {
            BOOST_TEST_INFO_SCOPE(layout << ' ' << root);
            const auto source = open(root);
            const auto lines = source->log({"shop", "web", "app", false, 5});
            BOOST_TEST((lines ? *lines : lines.error().message) == log);
            BOOST_TEST(source->skipped_files().empty());
        }
    }
}

BOOST_AUTO_TEST_CASE(a_log_is_not_parsed_as_objects_or_given_to_another_pod) {
    const auto source = open(folder_of({{"pod.yaml", web_yaml},
                                        {"shop/web/proxy.log", db_yaml},
                                        {"other/web/app.log", "not its own\n"}}));
    BOOST_TEST(!source->get(built_in("Service"), "shop", "db").has_value());
    BOOST_TEST(!source->log({"shop", "web", "app", false, 5}).has_value());
}

BOOST_AUTO_TEST_CASE(a_list_is_complete_only_if_nothing_suggests_otherwise) {
    const std::string labelled = R"({"kind": "Pod", "metadata": {"name": "a", "namespace": "shop",
        "labels": {"app": "a"}, "ownerReferences": [{"kind": "ReplicaSet", "name": "a"}]}})";
    const std::string owner_of_two =
        R"({"kind": "ReplicaSet", "metadata": {"name": "a", "namespace": "shop"}, "status": {"replicas": 2}})";
    const std::string both = labelled + ',' + web_json;
    BOOST_TEST(coverage({{"a.json", list_text("PodList", labelled)}}) == "complete");
    BOOST_TEST(coverage({{"a.json", list_text("List", both)}}) == "complete");
    BOOST_TEST(coverage({{"a.json", list_text("List", both)}}, "Pod", "") == "partial");
    BOOST_TEST(coverage({{"a.json", list_text("List", labelled)}}) == "partial");
    BOOST_TEST(coverage({{"a.json", list_text("List", both + ',' + owner_of_two)}}) == "partial");
    BOOST_TEST(coverage({{"a.json", list_text("PodList", both,
                                              R"("metadata": {"continue": "x"},)")}}) == "partial");
    BOOST_TEST(coverage({{"a.txt", "$ kubectl get pods --field-selector a=b -o json\n" +
                                       list_text("List", both)}}) == "partial");
    BOOST_TEST(coverage({{"a.yaml", web_yaml + "---\n" + db_yaml}}) == "partial");
    BOOST_TEST(coverage({{"a.yaml", "apiVersion: v1\nitems:\n- " + web_json + "- kind: Po"}}) ==
               "partial");

    // A bad file might have held more, unless its name or the list's type rules that out.
    BOOST_TEST(coverage({{"a.json", list_text("List", both)}, {"b.json", "{\"a"}}) == "partial");
    BOOST_TEST(coverage({{"a.json", list_text("List", both)}, {"jobs.json", "{\"a"}}) ==
               "complete");
    BOOST_TEST(coverage({{"a.json", list_text("List", both)}, {"jobs.json", "{\"a"}}, "Job") ==
               "unread");
    BOOST_TEST(coverage({{"a.json", list_text("PodList", both)}, {"b.json", "{\"a"}}) ==
               "complete");

    for (const char* file : {"shop/jobs.json", "jobs/shop.json", "namespaces/shop/batch/jobs.json"})
        BOOST_TEST(coverage({{file, list_text("JobList", "")}}, "Job") == "complete", file);
    BOOST_TEST(coverage({{"pv.json", list_text("PersistentVolumeList", "")}}, "PersistentVolume") ==
               "complete");
    BOOST_TEST(coverage({{"a.json", list_text("EventList", "") + list_text("PodList", both)}},
                        "Event") == "complete");
}

BOOST_AUTO_TEST_CASE(the_output_of_describe_is_refused_with_the_command_to_use) {
    const auto file =
        write("pod.txt", "$ kubectl describe pod web\nName:         web\nNamespace:    shop\n");
    BOOST_TEST(test::contains(snapshot::load(file).error().message, "kubectl get all,events"));
}

BOOST_AUTO_TEST_CASE(a_damaged_or_oversized_archive_keeps_its_earlier_members) {
    const file_set files{{"../../pods.json", list_text("List", web_json)},
                         {"zeros", std::string(std::size_t{80} << 20, '\0')}};
    const auto oversized = open(archive_of(files, "tar.bz2"));
    BOOST_TEST(test::contains(oversized->skipped_files().at(0), "unpacks to more than"));
    BOOST_TEST(oversized->list({.type = built_in("Pod"), .ns = "shop"})->partial);

    const auto cut = archive_of({files[0], {"zeros", std::string(100'000, '\0')}}, "tar");
    std::filesystem::resize_file(cut, 50'000);
    BOOST_TEST(test::contains(open(cut)->skipped_files().at(0), "cannot be read to its end"));
}

BOOST_AUTO_TEST_CASE(what_is_missing_names_a_bad_file_and_a_misspelt_namespace) {
    const auto source = open(folder_of({{"web.yaml", web_yaml}, {"db.json", R"({"kind": ")"}}));
    const auto complaint = [&](const char* ns) {
        return source->get(built_in("Service"), ns, "db").error().message;
    };
    BOOST_TEST(test::contains(complaint("shop"), "could not be read (db.json: "));
    BOOST_TEST(test::contains(complaint("shpo"), "Did you mean shop?"));
    for (const char* ns : {"shop", "billing"})
        BOOST_TEST(test::lacks(complaint(ns), "Did you mean"));
}

BOOST_AUTO_TEST_CASE(a_cancelled_call_reads_nothing) {
    const auto folder = folder_of({{"pod.yaml", web_yaml}});
    std::stop_source stop;
    scoped_cluster source(open(folder), {}, stop.get_token());
    BOOST_TEST(source.get(built_in("Pod"), "shop", "web").has_value());
    stop.request_stop();
    BOOST_TEST(!source.get(built_in("Pod"), "shop", "web").has_value());
    BOOST_TEST(
        test::contains(snapshot::load(folder, stop.get_token()).error().message, "cancelled"));
}

BOOST_AUTO_TEST_SUITE_END()
