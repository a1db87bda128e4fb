#include "async/waiting.hpp"
#include "network.hpp"
#include "tests/support/certificates.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/http_server.hpp"

#include <sys/socket.h>

#include <atomic>

using namespace belay;
using namespace belay::test;
using namespace std::chrono_literals;
using cause = net::http_failure::cause;

namespace {

void say_hello(const received_request&, responder& back) {
    back.reply(200, "hello");
}

/// Answers the first request of each connection, and hangs up on the next.
http_server::handler drops_second_requests() {
    return [last = std::make_shared<std::atomic<int>>(-1)](const auto& request, responder& back) {
        if (last->exchange(request.connection) == request.connection)
            back.hang_up();
        else
            back.reply(200, "hello");
    };
}

struct secure_site {
    certificate_authority authority;

    server_tls serving(const std::string& names = "IP:127.0.0.1", int days = 1) const {
        const identity own = authority.issue(names, days);
        return {own.certificate, own.key};
    }

    net::http_request trusting(const std::string& url) const {
        return {.url = url, .tls = {.ca_pem = authority.certificate()}};
    }
};

void unset_proxy_variables() {
    for (const char* name :
         {"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"})
        ::unsetenv(name);
}

} // namespace

BOOST_AUTO_TEST_SUITE(http_client, *boost::unit_test::fixture(&unset_proxy_variables))

BOOST_AUTO_TEST_CASE(a_body_in_many_pieces_arrives_whole) {
    const secure_site site;
    const std::string large(3 << 20, 'x');
    for (const server_tls& tls : {server_tls(), site.serving()}) {
        const http_server server([](auto& request, auto& back) { back.reply(201, request.body); },
                                 tls);
        net::http_request request = site.trusting(server.url());
        request.method = "POST";
        request.body.assign(3000, "ab");
        request.body.insert(request.body.end(), {"", large, "", "end", ""});
        const fetched got = fetch(request);
        BOOST_TEST(got.status == 201);
        BOOST_TEST(got.body.size() == 6000 + large.size() + 3);
        BOOST_TEST((got.body.starts_with("abab") && got.body.ends_with("xend")));
    }
}

BOOST_AUTO_TEST_CASE(a_connection_is_reused) {
    const secure_site site;
    for (const server_tls& tls : {server_tls(), site.serving()}) {
        const http_server server(say_hello, tls);
        BOOST_TEST(fetch_all({3, site.trusting(server.url())}).back().body == "hello");
        BOOST_TEST(server.requests().back().connection == 0);
    }
}

BOOST_AUTO_TEST_CASE(a_pooled_connection_that_has_closed_is_replaced_even_for_a_post) {
    const http_server server([](auto&, responder& back) {
        back.reply(200, "hello");
        back.hang_up();
    });
    const auto let_it_close = [] { std::this_thread::sleep_for(500ms); };
    const auto all = fetch_all({2, {.method = "POST", .url = server.url()}}, let_it_close);
    BOOST_TEST(all[1].body == "hello");
    BOOST_TEST(server.requests().size() == 2U);
}

BOOST_AUTO_TEST_CASE(only_an_idempotent_request_is_sent_again) {
    const auto second_of = [](net::http_request request) {
        const http_server server(drops_second_requests());
        request.url = server.url();
        const fetched got = fetch_all({2, request}).back();
        return fmt::format("{} after {}", got.status, server.requests().size());
    };
    BOOST_TEST(second_of({.method = "GET"}) == "200 after 3");
    BOOST_TEST(second_of({.method = "POST", .repeatable = true}) == "200 after 3");
    BOOST_TEST(second_of({.method = "POST"}) == "0 after 2");
    BOOST_TEST(second_of({.method = "DELETE"}) == "0 after 2");
}

BOOST_AUTO_TEST_CASE(a_body_that_is_cut_short_fails_after_its_bytes) {
    const http_server server([](auto&, responder& back) {
        back.send("HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\nhalf");
        back.hang_up();
    });
    const fetched got = fetch({.url = server.url()});
    BOOST_TEST(got.body == "half");
    BOOST_TEST((got.cause == cause::broken));
}

BOOST_AUTO_TEST_CASE(an_early_refusal_of_a_large_body_is_read) {
    const one_shot_server server(AF_INET, [](int client) {
        read_head(client);
        (void)support::write_all(client, "HTTP/1.1 413 Large\r\nContent-Length: 0\r\n\r\n");
    });
    const std::string large(32 << 20, 'x');
    const std::string url = fmt::format("http://127.0.0.1:{}", server.port());
    BOOST_TEST(fetch({.method = "POST", .url = url, .body = {large}}).status == 413);
}

BOOST_AUTO_TEST_CASE(an_error_names_the_server_but_not_the_urls_path) {
    const fetched refused = fetch({.url = refusing_url() + "/hooks/secret"});
    BOOST_TEST((refused.cause == cause::unreachable));
    BOOST_TEST(contains(refused.message, refusing_url().substr(7) + ": Connection refused"));
    BOOST_TEST(lacks(refused.message, "secret"));
    BOOST_TEST(contains(fetch({.url = "http://missing.test"}).message, "name was not found"));
}

BOOST_AUTO_TEST_CASE(silence_times_out) {
    const http_server server([](auto&, responder& back) { back.stall(); });
    BOOST_TEST((fetch({.url = server.url(), .silence_timeout = 20ms}).cause == cause::timed_out));
    const std::string no_handshake = fmt::format("https://127.0.0.1:{}", server.port());
    BOOST_TEST(
        (fetch({.url = no_handshake, .tls = {.insecure = true}, .connect_timeout = 20ms}).cause ==
         cause::timed_out));
    BOOST_TEST(contains(fetch({.url = "http://slow.test", .connect_timeout = 20ms}).message,
                        "lookup of its name timed out"));
}

BOOST_AUTO_TEST_CASE(a_slow_lookup_stalls_nobody_and_stops_at_once) {
    const http_server server(say_hello);
    const net::http_request slow{.url = "http://slow.test", .connect_timeout = 1h};
    const net::http_request quick{.url = fmt::format("http://server.test:{}", server.port())};
    fetched stopped;
    fetched answered;
    async::run_loop([&]() -> task<void> {
        const executor loop = co_await asio::this_coro::executor;
        net::http_client client;
        async::task_group group(loop);
        const std::stop_source stop;
        const auto wait = [&]() -> task<void> {
            stopped = co_await fetch(client, slow, stop.get_token());
        };
        group.spawn(wait());
        answered = co_await fetch(client, quick);
        stop.request_stop();
        co_await group.join();
    });
    BOOST_TEST(answered.body == "hello");
    BOOST_TEST((stopped.cause == cause::stopped));
}

BOOST_AUTO_TEST_CASE(ipv6) {
    const one_shot_server server(AF_INET6, [](int client) {
        const std::string head = read_head(client);
        (void)support::write_all(client, "HTTP/1.0 200 OK\r\n\r\n" + head);
    });
    if (server.port() == 0) {
        BOOST_TEST_MESSAGE("SKIPPED: this machine has no IPv6 loopback");
        return;
    }
    BOOST_TEST(contains(fetch({.url = fmt::format("http://[::1]:{}", server.port())}).body,
                        fmt::format("Host: [::1]:{}\r\n", server.port())));
}

BOOST_FIXTURE_TEST_CASE(a_certificate_must_be_from_a_known_ca_and_not_expired, secure_site) {
    const http_server server(say_hello, serving());
    BOOST_TEST((fetch({.url = server.url()}).cause == cause::untrusted));
    BOOST_TEST((fetch(secure_site().trusting(server.url())).cause == cause::untrusted));
    const http_server expired(say_hello, serving("IP:127.0.0.1", -1));
    BOOST_TEST(contains(fetch(trusting(expired.url())).message, "expired"));
    BOOST_TEST(server.requests().size() + expired.requests().size() == 0U);
}

BOOST_FIXTURE_TEST_CASE(a_certificate_must_list_the_name_or_address, secure_site) {
    const http_server server(say_hello, serving("DNS:server.test"));
    const auto named = [&](const char* host) {
        return trusting(fmt::format("https://{}:{}", host, server.port()));
    };
    BOOST_TEST(fetch(named("server.test")).body == "hello");
    BOOST_TEST(contains(fetch(named("localhost")).message, "hostname mismatch"));
    BOOST_TEST(contains(fetch(named("127.0.0.1")).message, "IP address mismatch"));
    net::http_request renamed = named("127.0.0.1");
    renamed.tls.server_name = "server.test";
    BOOST_TEST(fetch(renamed).body == "hello");
}

BOOST_FIXTURE_TEST_CASE(an_unverified_connection_serves_no_verified_request, secure_site) {
    const http_server server(say_hello, serving());
    const auto all =
        fetch_all({{.url = server.url(), .tls = {.insecure = true}}, {.url = server.url()}});
    BOOST_TEST(all[0].body == "hello");
    BOOST_TEST((all[1].cause == cause::untrusted));
}

BOOST_FIXTURE_TEST_CASE(mutual_tls, secure_site) {
    server_tls tls = serving();
    tls.client_ca = authority.certificate();
    const http_server server(say_hello, tls);
    net::http_request request = trusting(server.url());
    BOOST_TEST(contains(fetch(request).message, "client certificate"));

    const identity client = authority.issue();
    request.tls.certificate_pem = client.certificate;
    request.tls.key_pem = authority.issue().key;
    BOOST_TEST((fetch(request).cause == cause::bad_request));
    request.tls.key_pem = client.key;
    BOOST_TEST(fetch(request).body == "hello");
}

BOOST_FIXTURE_TEST_CASE(pem_text_may_have_a_bom_and_crlf, secure_site) {
    const http_server server(say_hello, serving());
    net::http_request request{.url = server.url(), .tls = {.ca_pem = "\xEF\xBB\xBF"}};
    BOOST_TEST(contains(fetch(request).message, "no certificate in PEM form"));
    for (const char letter : secure_site().authority.certificate() + authority.certificate())
        request.tls.ca_pem += letter == '\n' ? "\r\n" : std::string(1, letter);
    request.tls.ca_pem.resize(request.tls.ca_pem.size() - 2);
    BOOST_TEST(fetch(request).body == "hello");
}

BOOST_FIXTURE_TEST_CASE(https_goes_through_a_tunnel, secure_site) {
    const http_server server(say_hello, serving("DNS:far.test"));
    std::string asked;
    {
        const one_shot_server proxy(AF_INET, [&](int client) {
            asked = read_head(client);
            (void)support::write_all(client, "HTTP/1.1 200 Connection established\r\n\r\n");
            tunnel(client, server.port());
        });
        net::http_request request = trusting("https://far.test/path");
        request.proxy = fmt::format("http://user:p%40ss@127.0.0.1:{}", proxy.port());
        BOOST_TEST(fetch_all({2, request}).back().body == "hello");
    }
    BOOST_TEST(asked == "CONNECT far.test:443 HTTP/1.1\r\nHost: far.test:443\r\n"
                        "Proxy-Authorization: Basic dXNlcjpwQHNz\r\n\r\n");
    BOOST_TEST(!server.requests().at(0).headers.contains("proxy-authorization"));
}

BOOST_AUTO_TEST_CASE(a_proxy_gets_whole_urls_and_may_refuse) {
    const http_server proxy(
        [](auto& request, responder& back) { back.reply(407, request.target); });
    BOOST_TEST(fetch({.url = "http://far.test/a?b", .proxy = proxy.url()}).body ==
               "http://far.test/a?b");
    BOOST_TEST(contains(fetch({.url = "https://far.test", .proxy = proxy.url()}).message,
                        "the proxy refused with status 407"));
}

BOOST_AUTO_TEST_CASE(the_environment_names_proxies_in_either_case) {
    const http_server proxy([](auto&, responder& back) { back.reply(200, "proxied"); });
    const http_server server(say_hello);
    const net::http_request request{.url = fmt::format("http://server.test:{}", server.port())};
    for (const auto& [name, exceptions] :
         {std::pair("HTTP_PROXY", "NO_PROXY"), std::pair("http_proxy", "no_proxy")}) {
        ::setenv(name, proxy.url().c_str(), 1);
        BOOST_TEST(fetch(request).body == "proxied");
        BOOST_TEST(fetch({.url = server.url()}).body == "hello");
        ::setenv(exceptions, ".test", 1);
        BOOST_TEST(fetch(request).body == "hello");
        ::unsetenv(name);
        ::unsetenv(exceptions);
    }
}

BOOST_AUTO_TEST_SUITE_END()
