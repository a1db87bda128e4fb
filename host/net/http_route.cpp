#include "net/http_route.hpp"

#include "support/fs/variable.hpp"
#include "support/text/ascii.hpp"
#include "support/text/base64.hpp"
#include "support/text/text.hpp"

#include <boost/url/parse.hpp>

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

namespace belay::net {
namespace {

using support::lower_case;

struct url_parts {
    std::string scheme;
    host_port place;
    std::string authority; ///< As written, without the credentials.
    std::string target;
    std::string authorization;
};

result<url_parts> split_url(std::string_view text, std::string_view what) {
    const auto url = boost::urls::parse_uri(text);
    if (!url || url->encoded_host().empty())
        return fail("{} is not valid: write http://HOST:PORT/PATH or https://..., with spaces and "
                    "special characters percent-encoded",
                    what);
    url_parts parts;
    parts.scheme = lower_case(url->scheme());
    parts.place.host = lower_case(std::string_view(url->encoded_host_address()));
    parts.place.port = parts.scheme == "https" ? 443 : 80;
    if (!url->port().empty())
        parts.place.port = url->port_number();
    if (parts.place.port == 0 || url->port().size() > 5 ||
        (url->port().size() == 5 && url->port() > "65535"))
        return fail("{} has a port that is not between 1 and 65535", what);
    parts.authority = std::string_view(url->encoded_host_and_port());
    parts.target = std::string_view(url->encoded_target());
    if (!parts.target.starts_with('/'))
        parts.target.insert(0, "/");
    if (url->has_userinfo())
        parts.authorization = "Basic " + support::to_base64(url->user() + ':' + url->password());
    return parts;
}

bool in_network(const std::string& host, const std::string& network, std::size_t bits) {
    const std::string address = address_bytes(host);
    const std::string prefix = address_bytes(network);
    if (address.empty() || address.size() != prefix.size() || bits > address.size() * 8)
        return false;
    for (std::size_t bit = 0; bit < bits; ++bit)
        if ((address[bit / 8] ^ prefix[bit / 8]) & (0x80 >> bit % 8))
            return false;
    return true;
}

bool in_domain(std::string_view host, const std::string& domain) {
    return host == domain || host.ends_with('.' + domain);
}

bool is_loopback(const std::string& host) {
    return in_domain(host, "localhost") || in_network(host, "127.0.0.0", 8) ||
           in_network(host, "::1", 128) || host == "0.0.0.0";
}

/// Whether one entry of NO_PROXY covers the server.
bool is_exception(std::string entry, const host_port& server) {
    if (entry == "*")
        return true;
    if (const std::size_t slash = entry.find('/'); slash != std::string::npos) {
        std::size_t bits = SIZE_MAX;
        std::from_chars(entry.data() + slash + 1, entry.data() + entry.size(), bits);
        return in_network(server.host, entry.substr(0, slash), bits);
    }
    const std::string port = fmt::format(":{}", server.port);
    if (address_bytes(entry).empty() && entry.ends_with(port))
        entry.resize(entry.size() - port.size());
    std::erase_if(entry, [](char letter) { return letter == '[' || letter == ']'; });
    if (const std::string address = address_bytes(server.host); !address.empty())
        return address == address_bytes(entry);
    entry.erase(0, entry.find_first_not_of("*."));
    return !entry.empty() && in_domain(server.host, entry);
}

std::string proxy_for(const url_parts& url, const proxy_settings& proxies) {
    if (is_loopback(url.place.host))
        return {};
    const std::string list = lower_case(proxies.exceptions);
    for (std::size_t start = 0; start < list.size();) {
        const std::size_t end = std::min(list.find_first_of(", \t", start), list.size());
        if (is_exception(list.substr(start, end - start), url.place))
            return {};
        start = end + 1;
    }
    return url.scheme == "https" ? proxies.https : proxies.http;
}

result<url_parts> split_proxy_url(const std::string& text) {
    const bool has_scheme = text.find("://") != std::string::npos;
    auto proxy = split_url(has_scheme ? text : "http://" + text, "the proxy's URL");
    if (proxy && proxy->scheme != "http")
        return fail("{}:// proxies are not supported: name an http:// proxy, or list the server in "
                    "NO_PROXY",
                    proxy->scheme);
    return proxy;
}

bool is_token(std::string_view text) {
    return !text.empty() && std::ranges::all_of(text, [](unsigned char letter) {
        return letter > ' ' && letter < 0x7f &&
               std::string_view(R"("(),/:;<=>?@[\]{})").find(static_cast<char>(letter)) ==
                   std::string_view::npos;
    });
}

bool has_control_character(std::string_view text) {
    return std::ranges::any_of(text, [](unsigned char letter) {
        return (letter < ' ' && letter != '\t') || letter == 0x7f;
    });
}

result<std::string> header_lines(const http_request& request, const url_parts& url) {
    std::string lines;
    std::set<std::string> given;
    for (const auto& [name, value] : request.headers) {
        if (!is_token(name))
            return fail("a header's name is empty, or holds a space, colon or control character");
        if (has_control_character(value))
            return fail("the header {} holds a line break or another control character", name);
        given.insert(lower_case(name));
        lines += fmt::format("{}: {}\r\n", name, value);
    }
    for (const char* framing : {"content-length", "transfer-encoding"})
        if (given.contains(framing))
            return fail("the header {} is set from the body: leave it out", framing);

    if (!given.contains("host"))
        lines.insert(0, fmt::format("Host: {}\r\n", url.authority));
    if (!given.contains("user-agent"))
        lines += "User-Agent: belay\r\n";
    if (!given.contains("authorization") && !url.authorization.empty())
        lines += fmt::format("Authorization: {}\r\n", url.authorization);

    std::size_t size = 0;
    for (const std::string_view piece : request.body)
        size += piece.size();
    if (size > 0 ||
        request.method.starts_with('P')) // POST, PUT and PATCH need it even with no body.
        lines += fmt::format("Content-Length: {}\r\n", size);
    return lines;
}

std::string proxy_variable(const char* lower_name, const char* upper_name) {
    return std::string(support::trim(
        support::variable(support::variable(lower_name).empty() ? upper_name : lower_name)));
}

} // namespace

std::string host_port::text() const {
    return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                               : fmt::format("[{}]:{}", host, port);
}

proxy_settings proxy_settings::from_environment() {
    return {proxy_variable("https_proxy", "HTTPS_PROXY"),
            proxy_variable("http_proxy", "HTTP_PROXY"), proxy_variable("no_proxy", "NO_PROXY")};
}

std::string http_route::description() const {
    return proxy ? fmt::format("{} (through the proxy {})", server.text(), proxy->text())
                 : server.text();
}

result<http_route> plan_route(const http_request& request, const proxy_settings& proxies) {
    auto url = split_url(request.url, "the URL");
    if (!url)
        return url.error();
    if (url->scheme != "http" && url->scheme != "https")
        return fail("the URL must begin with http:// or https://, not {}://", url->scheme);
    if (!is_token(request.method))
        return fail("the method must be one word, such as GET");
    auto lines = header_lines(request, *url);
    if (!lines)
        return lines.error();

    http_route route{.secure = url->scheme == "https", .server = url->place};
    const std::string proxy_url = request.proxy.empty() ? proxy_for(*url, proxies) : request.proxy;
    if (!proxy_url.empty()) {
        const auto proxy = split_proxy_url(proxy_url);
        if (!proxy)
            return proxy.error();
        route.proxy = proxy->place;
        std::string login;
        if (!proxy->authorization.empty())
            login = fmt::format("Proxy-Authorization: {}\r\n", proxy->authorization);
        if (route.secure) {
            route.tunnel_head = fmt::format("CONNECT {0} HTTP/1.1\r\nHost: {0}\r\n{1}\r\n",
                                            route.server.text(), login);
        } else {
            url->target.insert(0, "http://" + url->authority);
            *lines += login;
        }
    }
    route.head = fmt::format("{} {} HTTP/1.1\r\n{}\r\n", request.method, url->target, *lines);
    return route;
}

std::string address_bytes(const std::string& host) {
    std::array<char, sizeof(in6_addr)> bytes{};
    if (::inet_pton(AF_INET, host.c_str(), bytes.data()) == 1)
        return {bytes.data(), sizeof(in_addr)};
    if (::inet_pton(AF_INET6, host.c_str(), bytes.data()) == 1)
        return {bytes.data(), sizeof(in6_addr)};
    return {};
}

} // namespace belay::net
