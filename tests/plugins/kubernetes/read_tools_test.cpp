#include "kubernetes/cluster/documents.hpp"
#include "kubernetes/cluster/scoped_cluster.hpp"
#include "kubernetes/cluster/snapshot.hpp"
#include "kubernetes/tools/columns.hpp"
#include "kubernetes/tools/tools.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"

using namespace belay;
using namespace belay::kubernetes;

namespace {

json::value from_yaml(std::string_view text) {
    return parse_yaml(text)->at(0);
}

struct shop_snapshot : test::scratch_folder {
    shop_snapshot() {
        write("objects.yaml", R"(
kind: List
items:
- {kind: Namespace, metadata: {name: shop, creationTimestamp: "2026-03-01T12:00:00Z"}}
- {kind: Namespace, metadata: {name: prod}}
- {kind: Node, metadata: {name: worker}}
- {kind: Pod, metadata: {name: vault, namespace: prod}, spec: &spec {containers: [{name: app}]}}
- {kind: Pod, metadata: {name: tool, namespace: test}, spec: *spec}
- kind: Pod
  metadata: {name: web-a, namespace: shop, labels: &web {app: web}}
  spec: *spec
  status: {conditions: [{type: Ready, status: "True"}]}
- kind: Pod
  metadata: {name: web-b, namespace: shop, labels: *web}
  spec: {containers: [{name: app}], resources: {limits: {memory: 77Mi}}}
- {kind: Deployment, metadata: {name: web, namespace: shop}, spec: {selector: {matchLabels: *web}}}
- kind: ReplicaSet
  metadata: {<<: &owned {namespace: shop, labels: *web, ownerReferences: [{kind: Deployment, name: web}]},
             name: web-9, annotations: {deployment.kubernetes.io/revision: "9"}}
  spec: {template: {spec: {containers: [{name: app, image: "app:1", env: [
    {name: DB_PASSWORD, value: first-secret}, {name: MODE, value: fast}]}]}}}
- kind: ReplicaSet
  metadata: {<<: *owned, name: web-10, annotations: {deployment.kubernetes.io/revision: "10"}}
  spec: {template: {spec: {containers: [{name: app, image: "app:2", env: [
    {name: NEW, value: "1"}, {name: DB_PASSWORD, value: second-secret}, {name: MODE, value: fast}]}]}}}
)");
        write("prod/vault/app.log", "private\n");
        write("shop/web-a/app.log",
              "2026-03-01T11:00:00Z old\n2026-03-01T11:55:00Z new\n  frame\n");
        write("shop/web-b/app.log", "Forbidden: password=hunter2x\n" + std::string(3000, 'x') +
                                        " needle\n" + std::string(900, '\n'));
    }

    /// The result, or the error.
    std::string run(std::string_view name, std::string_view input) const {
        scoped_cluster source(*snapshot::load(path()), scope, {});
        const std::vector<read_tool> tools = read_tools();
        const auto text =
            std::ranges::find(tools, name, &read_tool::name)->run(source, from_yaml(input));
        return text ? *text : text.error().message;
    }

    namespace_scope scope{.preferred = "shop"};
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(reading_tools, shop_snapshot)

BOOST_AUTO_TEST_CASE(a_pattern_searches_the_whole_scrubbed_log) {
    BOOST_TEST(run("get_pod_logs", "{name: web-b, pattern: forbid}") ==
               "Matches in the log of web-b app:\nForbidden: password=[hidden]\n");
    BOOST_TEST(run("get_pod_logs", "{name: web-b, pattern: needle}").ends_with("x needle\n"));
    BOOST_TEST(run("get_pod_logs", "{name: web-b, pattern: password=hun}").ends_with("(none)\n"));
    BOOST_TEST(test::contains(run("get_pod_logs", "{name: web-b, pattern: '('}"), "not a valid"));
}

BOOST_AUTO_TEST_CASE(since_goes_by_the_times_in_a_saved_log) {
    BOOST_TEST(run("get_pod_logs", "{name: web-a, since: 10m}")
                   .ends_with(":\n2026-03-01T11:55:00Z new\n  frame\n"));
    BOOST_TEST(test::contains(run("get_pod_logs", "{name: web-a, since: 1h5m}"), "old"));
    BOOST_TEST(test::contains(run("get_pod_logs", "{name: web-b, since: 10m}"), "not applied"));
    BOOST_TEST(test::contains(run("get_pod_logs", "{name: web-a, since: noon}"), "such as 30s"));
}

BOOST_AUTO_TEST_CASE(a_workloads_logs_start_with_its_unready_pod) {
    const std::string logs = run("get_pod_logs", "{name: web}");
    BOOST_TEST(logs.starts_with(
        "Deployment/web: read the logs of 2 of its 2 pods.\nEnd of the log of web-b"));
    BOOST_TEST(logs == run("get_pod_logs", "{kind: deployments.v1.apps, name: web}"));
    BOOST_TEST(test::lacks(run("get_pod_logs", "{name: web, pattern: old}"), "web-b"));
}

BOOST_AUTO_TEST_CASE(revisions_differ_by_field_and_hide_credentials) {
    BOOST_TEST(run("compare_revisions", "{name: web}") ==
               R"(Revisions of Deployment/web, latest first:
10 web-10 ready=0/1 images=app:2
9 web-9 ready=0/1 images=app:1
Changes from 9 to 10:
spec.containers[app].env[DB_PASSWORD].value: [hidden] -> [hidden]
spec.containers[app].env[NEW].value: (unset) -> 1
spec.containers[app].image: app:1 -> app:2
)");
    BOOST_TEST(test::contains(run("compare_revisions", "{name: web, from: 3}"), "no revision 3"));
}

BOOST_AUTO_TEST_CASE(a_pods_own_resources_are_shown) {
    BOOST_TEST(test::contains(run("get_pod", "{name: web-b}"), "77Mi"));
}

BOOST_AUTO_TEST_CASE(rows_have_the_columns_of_kubectl) {
    const std::map<std::string, std::string> rows{
        {R"({kind: Pod, spec: {containers: [{}], initContainers: [{name: p, restartPolicy: Always}]},
             status: {phase: Running, containerStatuses: [{ready: true, restartCount: 1}],
                      initContainerStatuses: [{name: p, started: true, restartCount: 2}]}})",
         " Running ready=1/2 restarts=3"},
        {R"({kind: Pod, spec: {containers: [{}], initContainers: [{}, {}]}, status: {initContainerStatuses:
             [{state: {terminated: {exitCode: 0}}}, {state: {running: {}}}]}})",
         " Init:1/2 ready=0/1 restarts=0"},
        {"{kind: Pod, status: {initContainerStatuses: [{restartCount: 4, state: {waiting: {reason: "
         "CrashLoopBackOff}}}]}}",
         " Init:CrashLoopBackOff ready=0/0 restarts=4"},
        {"{kind: Node, metadata: {labels: {node-role.kubernetes.io/etcd: ''}}, spec: "
         "{unschedulable: true}}",
         " NotReady,SchedulingDisabled roles=etcd"},
        {"{kind: Service, spec: {type: LoadBalancer, selector: {a: b}, ports: [{port: 80, "
         "targetPort: web}]}}",
         " type=LoadBalancer selector=a=b address=<pending> ports=80->web/TCP"},
        {"{kind: Endpoints, subsets: [{addresses: [{ip: a}, {ip: b}], ports: [{port: 1}]}]}",
         " addresses=a,b ports=1"},
        {"{kind: Widget, metadata: {creationTimestamp: '2026-03-01T09:00:00Z'}, status: "
         "{conditions: [{type: Ready, status: 'False'}]}}",
         " Ready=False age=3h"},
    };
    for (const auto& [object, row] : rows)
        BOOST_TEST(list_row(from_yaml(object), *parse_time("2026-03-01T12:00:00Z")) == row);
}

BOOST_AUTO_TEST_CASE(no_tool_reads_outside_the_allowed_namespaces) {
    scope = {.allowed = {"shop", "empty", "test"}};
    for (const read_tool& tool : read_tools())
        BOOST_TEST(test::contains(run(tool.name, "{namespace: prod, name: vault}"),
                                  "outside the configured"),
                   tool.name);
    BOOST_TEST(test::contains(run("get_resource", "{kind: ns, name: prod}"), "outside"));
    BOOST_TEST(test::lacks(run("list_resources", "{kind: ns}"), "prod"));
    BOOST_TEST(test::contains(run("list_resources", "{kind: nodes}"), "worker"));
    BOOST_TEST(run("list_resources", "{}").starts_with("pods in shop"));

    scoped_cluster source(*snapshot::load(path()), scope, {});
    for (const std::size_t limit : {1, 2, 50}) {
        std::string names;
        const auto partial = for_each(source, {.type = built_in("Pod"), .limit = limit},
                                      [&](const json::value& pod) { names += name_of(pod); });
        BOOST_TEST(names == "web-aweb-btool");
        BOOST_TEST(*partial);
    }
}

BOOST_AUTO_TEST_SUITE_END()
