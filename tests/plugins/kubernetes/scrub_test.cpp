#include "kubernetes/tools/scrub.hpp"
#include "support/json/json_text.hpp"
#include "tests/support/checks.hpp"

using namespace belay;
using namespace belay::kubernetes;

BOOST_AUTO_TEST_SUITE(scrubbing)

BOOST_AUTO_TEST_CASE(credentials_in_text_are_masked) {
    for (const char* text : {"DB_PASSWORD=hunter2",
                             "export apiKey='a hunter2'",
                             R"({"client_secret":"a\"hunter2"})",
                             R"(body="{\"token\":\"hunter2\"}")",
                             "db:\n  password: my hunter2\n",
                             "login with password: hunter2",
                             "redis://:hunter2@cache:6379",
                             "postgres://app:a@hunter2@db/shop",
                             "app:hunter2@tcp(db)/shop",
                             "GET /cb?state=1&access_token=hunter2",
                             "Server=db;Password=hunter2",
                             "<password>hunter2</password>",
                             "Authorization: Bearer hunter2hunter2",
                             "sent Authorization: Basic hunter2hunter2",
                             "redis-server --requirepass hunter2",
                             "mysql -h db -phunter2",
                             "curl -u app:hunter2 db",
                             "java -Ddb.password=hunter2",
                             "spring.datasource.password = hunter2",
                             "config.yaml:\n  token: |\n    hunter2\n  port: 1",
                             "-----BEGIN EC PRIVATE KEY-----\nhunter2\n",
                             "hunter2\n-----END PRIVATE KEY-----",
                             "got eyJhbGciOiJub25lIn0.eyJzdWIiOiJ4In0.hunter2"})
        BOOST_TEST(test::lacks(scrub_text(text), "hunter2"));
}

BOOST_AUTO_TEST_CASE(what_a_diagnosis_needs_stays) {
    for (const std::string text :
         {R"(MountVolume.SetUp failed for volume "db-secret" : secret "db" not found)",
          "couldn't find key password in Secret shop/db",
          "references non-existent secret key: tls.crt", "FATAL: DB_PASSWORD is not set",
          "cannot refresh token: connection refused", "dial tcp auth:8080: timeout",
          "registry.example.com/auth:1.2", "--password=$(DB_PASSWORD)", "--token-file /run/token",
          R"({"password":[hidden],"port":1})", "max_tokens=100", "пароль не задан"})
        BOOST_TEST(scrub_text(text) == text);
}

BOOST_AUTO_TEST_CASE(a_secret_keeps_only_its_keys) {
    const json::value secret = scrubbed(json::parse(R"({"kind": "Secret",
        "metadata": {"name": "db", "managedFields": [{}], "annotations": {
            "kubectl.kubernetes.io/last-applied-configuration": "hunter2", "example.com/copy": "hunter2"}},
        "data": {"user": "aHVudGVyMg=="}, "stringData": {"note": "hunter2"}})"));
    BOOST_TEST(secret == json::parse(R"({"kind": "Secret",
        "metadata": {"name": "db", "annotations": {"example.com/copy": "[hidden]"}},
        "data": {"user": "[hidden]"}, "stringData": {"note": "[hidden]"}})"));
}

BOOST_AUTO_TEST_CASE(templates_config_maps_and_statuses_are_scrubbed) {
    const std::string text = support::to_json_text(scrubbed(json::parse(R"({"items": [
        {"spec": {"jobTemplate": {"spec": {"template": {"spec": {"containers": [{
            "env": [{"name": "STRIPE_KEY", "value": "hunter2"}, {"name": "PGPASSWORD", "value": "hunter2"},
                    {"name": "URL", "value": "amqp://a:hunter2@mq"}, {"name": "MODE", "value": "fast"},
                    {"name": "TOKEN", "valueFrom": {"secretKeyRef": {"name": "vault", "key": "main"}}}],
            "command": ["mysql", "-phunter2"], "args": ["--api-key", "hunter2", "--port", "8080"],
            "livenessProbe": {"httpGet": {"httpHeaders": [{"name": "X-Api-Key", "value": "hunter2"}]}}}],
            "volumes": [{"secret": {"secretName": "tls"}}]}}}}}},
        {"data": {"db.password": "hunter2", "app.ini": "secret = hunter2"}, "binaryData": {"a": "hunter2"}},
        {"status": {"message": "bad token=hunter2"}}]})")));
    BOOST_TEST(test::lacks(text, "hunter2"));
    for (const char* kept : {"STRIPE_KEY", "fast", "vault", "main", "8080", "tls", "db.password"})
        BOOST_TEST(test::contains(text, kept));
}

BOOST_AUTO_TEST_CASE(a_clients_password_is_masked_in_a_list_of_arguments) {
    for (const char* container : {R"({"command": ["redis-cli", "-a", "hunter2", "ping"]})",
                                  R"({"command": ["curl", "-u", "app:hunter2", "db"]})",
                                  R"({"command": ["/usr/bin/mysqladmin", "-phunter2", "ping"]})",
                                  R"({"args": ["-phunter2"], "command": ["mysql"]})",
                                  R"({"command": ["app", "--password"], "args": ["hunter2"]})"})
        BOOST_TEST(test::lacks(support::to_json_text(scrubbed(json::parse(container))), "hunter2"));
    const json::value plain = json::parse(R"({"command": ["ls", "-a", "/data", "-u", "-p"]})");
    BOOST_TEST(scrubbed(plain) == plain);
}

BOOST_AUTO_TEST_SUITE_END()
