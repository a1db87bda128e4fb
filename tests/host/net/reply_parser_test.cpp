#include "net/reply_parser.hpp"
#include "tests/support/checks.hpp"

using namespace belay;
using namespace belay::test;

namespace {

/// "STATUS BODY", or the failure, for a reply that comes in pieces of `step` bytes and then closes.
std::string parsed(std::string_view reply, std::size_t step) {
    net::reply_parser parser(false);
    std::string input;
    std::string body;
    for (std::size_t start = 0; !parser.is_done(); start += step) {
        const bool closed = start >= reply.size();
        input += closed ? "" : reply.substr(start, step);
        if (const auto fed = closed ? parser.finish() : parser.feed(input, body); !fed)
            return fed.error().message;
    }
    return fmt::format("{} {}", parser.status(), body);
}

} // namespace

BOOST_AUTO_TEST_SUITE(replies)

BOOST_AUTO_TEST_CASE(the_same_wherever_the_bytes_are_split) {
    const std::string chunked = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";
    const std::map<std::string, std::string> expected{
        {"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nhello", "200 hello"},
        {chunked + "2;x=y\r\nhe\r\n3\r\nllo\r\n0\r\nTrailer: t\r\n\r\n", "200 hello"},
        {"HTTP/1.0 200 OK\r\n\r\nuntil the end", "200 until the end"},
        {"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 204 None\r\n\r\n", "204 "},
        {chunked + "2\r\nhe\r\n", "before the end of its reply"},
        {chunked + "zz\r\n", "not valid HTTP"},
        {"HTTP/1.1 200 OK\r\nA: b", "without a reply"},
        {"SSH-2.0-OpenSSH\r\n\r\n", "not valid HTTP"}};
    for (const auto& [reply, outcome] : expected)
        for (std::size_t step = 1; step <= reply.size(); ++step)
            BOOST_TEST(contains(parsed(reply, step), outcome));
}

BOOST_AUTO_TEST_CASE(headers_are_bounded_and_bodies_are_not) {
    const auto with_header = [](std::size_t size) {
        return parsed("HTTP/1.1 200 OK\r\nA: " + std::string(size, 'a') + "\r\n\r\nok", 16384);
    };
    BOOST_TEST(with_header(60'000) == "200 ok");
    BOOST_TEST(contains(with_header(70'000), "64 KiB of headers"));
    std::string reply = "HTTP/1.1 200 OK\r\nContent-Length: 20000000\r\n\r\n";
    reply.append(20'000'000, 'x');
    BOOST_TEST(parsed(reply, 16384).size() == 20'000'004U);
}

BOOST_AUTO_TEST_SUITE_END()
