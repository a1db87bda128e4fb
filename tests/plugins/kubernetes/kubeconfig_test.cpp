#include "kubernetes/cluster/kubeconfig.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/files.hpp"

using namespace belay;
using namespace belay::kubernetes;

namespace {

struct kubeconfigs : test::scratch_folder {
    result<kubernetes::access> with(std::string_view cluster, std::string_view user) const {
        return find_access({.file = write("kube/config", fmt::format(R"(
current-context: a
contexts: [{{name: a, context: {{cluster: a, user: a}}}}]
clusters: [{{name: a, cluster: {{{}}}}}]
users: [{{name: a, user: {{{}}}}}])",
                                                                     cluster, user))});
    }
};

constexpr const char* https = "server: 'https://api.test'";

} // namespace

BOOST_FIXTURE_TEST_SUITE(kubeconfig, kubeconfigs)

BOOST_AUTO_TEST_CASE(paths_start_from_the_file_and_data_is_decoded) {
    write("my certs/client.crt", "certificate");
    write("my certs/client.key", "key");
    const auto found =
        with("server: 'https://api.test/', certificate-authority-data: LS0tLS1CRUdJTiBY",
             "client-certificate: ../my certs/client.crt, client-key: ../my certs/client.key");
    BOOST_TEST(found->request.url == "https://api.test");
    BOOST_TEST(found->request.tls.ca_pem == "-----BEGIN X");
    BOOST_TEST(found->request.tls.key_pem == "key");
}

BOOST_AUTO_TEST_CASE(a_bom_crlf_and_non_ascii_paths_load) {
    const auto file =
        write("мои файлы/kube config",
              "\uFEFFcurrent-context: прод 生产\r\n"
              "contexts:\r\n- name: прод 生产\r\n  context: {cluster: c, user: u}\r\n"
              "clusters:\r\n- name: c\r\n  cluster:\r\n    server: https://api.test\r\n"
              "users:\r\n- name: u\r\n  user:\r\n    tokenFile: мой токен");
    BOOST_TEST(find_access({.file = file})->request.url == "https://api.test");
    BOOST_TEST(find_access({.file = file})->token_file == path("мои файлы/мой токен"));
    BOOST_TEST(test::contains(with(https, "as: caf\xE9").error().message, "line 5 is not UTF-8"));
    BOOST_TEST(
        test::contains(find_access({.file = write("empty", "")}).error().message, "no contexts"));
}

BOOST_AUTO_TEST_CASE(the_first_file_of_a_list_wins) {
    const auto first =
        write("one", "current-context: b\r\nusers: [{name: u, user: {token: first}}]");
    const auto second = write("two/config", R"(
current-context: a
contexts: [{name: a, context: {cluster: c}}, {name: b, context: {cluster: c, user: u, namespace: shop}}]
clusters: [{name: c, cluster: {server: "https://api.test"}}]
users: [{name: u, user: {token: second}}])");
    kubeconfig_search search{.merged = {path("missing"), first, second}};
    BOOST_TEST(find_access(search)->token == "first");
    BOOST_TEST(find_access(search)->default_namespace == "shop");
    search.context = "a";
    BOOST_TEST(find_access(search)->token.empty());
    search.context = "c";
    BOOST_TEST(
        test::contains(find_access(search).error().message, "no context \"c\"; it has: a, b"));
}

BOOST_AUTO_TEST_CASE(credentials_rank_as_they_do_for_kubectl) {
    BOOST_TEST(with(https, "token: t, tokenFile: file")->token_file == path("kube/file"));
    BOOST_TEST(with(https, "token: t, exec: {command: login}")->exec.is_null());
    BOOST_TEST(with(https, "exec: {command: login}")->exec.at("command") == "login");
    BOOST_TEST(with(https, "exec: {command: bin/login}")->exec.at("command").as_string() ==
               path("kube/bin/login").native());
    BOOST_TEST(with("server: 'http://api.test'", "token: t")->token.empty());
    BOOST_TEST(with(https, "as: viewer")->request.headers.at("Impersonate-User") == "viewer");
}

BOOST_AUTO_TEST_CASE(a_pod_uses_its_service_account) {
    write("account/ca.crt", "authority");
    write("account/namespace", "shop\n");
    const auto found = find_access(
        {.service_host = "fd00::1", .service_port = "443", .service_account = path("account")});
    BOOST_TEST(found->request.url == "https://[fd00::1]:443");
    BOOST_TEST(found->default_namespace == "shop");
    BOOST_TEST(found->token_file == path("account/token"));
}

BOOST_AUTO_TEST_CASE(a_mistake_is_named_and_no_credential_is_quoted) {
    for (const auto& [user, problem] : std::map<std::string, std::string>{
             {"client-key-data: hunter2", "client-key-data is not base64"},
             {"client-key: a, client-key-data: hunter2", "not both"},
             {"client-certificate: gone.crt", "gone.crt"},
             {"as: a, as-groups: [b, c]", "impersonation"},
             {"auth-provider: {name: gcp, config: {access-token: hunter2}}",
              "\"gcp\" is not supported"},
             {"token: [hunter2", "line 5"}}) {
        const std::string message = with(https, user).error().message;
        BOOST_TEST(test::contains(message, problem));
        BOOST_TEST(test::lacks(message, "hunter2"));
    }
}

BOOST_AUTO_TEST_SUITE_END()
