// Request heads and the choice of a proxy.
#include "net/http_route.hpp"
#include "tests/support/checks.hpp"

using namespace belay;
using namespace belay::test;

namespace {

std::string head_or_failure(const net::http_request& request, const net::proxy_settings& set = {}) {
    const auto route = net::plan_route(request, set);
    return route ? route->head : route.error().message;
}

bool is_proxied(const std::string& url, const std::string& exceptions) {
    return net::plan_route({.url = url}, {"proxy:1", "proxy:2", exceptions})->proxy.has_value();
}

} // namespace

BOOST_AUTO_TEST_SUITE(routes)

BOOST_AUTO_TEST_CASE(the_head) {
    BOOST_TEST(head_or_failure({.method = "POST",
                                .url = "HTTP://me:pw@Example.test:81?q=%20#part",
                                .headers = {{"Accept", "a/b"}},
                                .body = {"ab", "c"}}) ==
               "POST /?q=%20 HTTP/1.1\r\nHost: Example.test:81\r\nAccept: a/b\r\n"
               "User-Agent: belay\r\nAuthorization: Basic bWU6cHc=\r\nContent-Length: 3\r\n\r\n");
}

BOOST_AUTO_TEST_CASE(nothing_can_be_injected) {
    const std::string url = "http://a.test";
    const std::string in_value =
        head_or_failure({.url = url, .headers = {{"Key", "sk-1\r\nX: y"}}});
    BOOST_TEST(contains(in_value, "Key holds a line break"));
    BOOST_TEST(lacks(in_value, "sk-1"));
    BOOST_TEST(contains(head_or_failure({.url = url, .headers = {{"A: b\nC", "d"}}}), "name"));
    BOOST_TEST(contains(head_or_failure({.url = url, .headers = {{"content-LENGTH", "0"}}}),
                        "leave it out"));
    BOOST_TEST(contains(head_or_failure({.method = "GET / x", .url = url}), "one word"));
    for (const char* bad : {"http://a.test/ x", "http://a.test/\r\nX: y", "localhost:80", "http://",
                            "http://a.test:65616", "http://a.test:0", "ftp://a.test", ""})
        BOOST_TEST(contains(head_or_failure({.url = bad}), "the URL"));
}

BOOST_AUTO_TEST_CASE(no_proxy) {
    for (const char* entry : {"*", "corp.test", ".corp.test", "*.corp.test", "a, CORP.test:443 ,b"})
        BOOST_TEST(!is_proxied("https://api.corp.test", entry), entry);
    for (const char* entry : {"", "orp.test", "corp.test:80", ",", ".", "10.0.0.0/8"})
        BOOST_TEST(is_proxied("https://api.corp.test", entry), entry);
    for (const char* entry : {"10.96.0.1", "10.96.0.0/12", "10.96.0.1:80"})
        BOOST_TEST(!is_proxied("http://10.96.0.1", entry), entry);
    for (const char* entry : {"0.1", "10.0.0.0/12", "10.96.0.1/", "fd00::/8"})
        BOOST_TEST(is_proxied("http://10.96.0.1", entry), entry);
    for (const char* entry : {"fd00:0::1", "[fd00::1]:80", "fd00::/8"})
        BOOST_TEST(!is_proxied("http://[fd00::1]", entry), entry);
    for (const char* url : {"http://localhost", "https://127.0.0.2", "http://[::1]"})
        BOOST_TEST(!is_proxied(url, ""), url);
}

BOOST_AUTO_TEST_CASE(each_scheme_has_its_proxy_and_socks_is_refused) {
    const net::proxy_settings set{"socks5://user:pw@proxy:1", "proxy:2"};
    BOOST_TEST(net::plan_route({.url = "http://a.test"}, set)->proxy->text() == "proxy:2");
    BOOST_TEST(contains(head_or_failure({.url = "https://a.test"}, set), "socks5:// proxies"));
}

BOOST_AUTO_TEST_SUITE_END()
