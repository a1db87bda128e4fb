#include "tests/host/frontends/served_site.hpp"

#include "support/wire/sse.hpp"

#include <fmt/format.h>

#include <arpa/inet.h>
#include <sys/socket.h>

#include <array>
#include <csignal>

namespace belay::test {

std::vector<json::object> api_response::events(std::string_view type) const {
    const auto framed = support::sse_parser(SIZE_MAX).feed(body);
    std::vector<json::object> found;
    for (const support::sse_event& event : *framed)
        if (type.empty() || event.type == type)
            found.push_back(json::parse(event.data).as_object());
    return found;
}

client::client(int port, std::string_view token)
    : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)), token_(token) {
    const timeval timeout{.tv_sec = 60};
    ::setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    const sockaddr_in place{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    BOOST_REQUIRE(
        ::connect(socket_.get(), reinterpret_cast<const sockaddr*>(&place), sizeof place) == 0);
}

void client::send(std::string_view bytes) const {
    ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
}

void client::request(std::string_view method, std::string_view target, std::string_view body,
                     std::string_view headers) const {
    send(fmt::format("{} {} HTTP/1.1\r\nAuthorization: Bearer {}\r\nContent-Length: {}\r\n{}\r\n{}",
                     method, target, token_, body.size(), headers, body));
}

api_response client::read(std::string_view part) {
    if (!parser_ || parser_->is_done()) {
        parser_.emplace(false);
        body_.clear();
    }
    while (parser_->feed(unparsed_, body_) && !parser_->is_done() &&
           (part.empty() || body_.find(part) == body_.npos)) {
        std::array<char, 65536> block;
        const ssize_t count = ::recv(socket_.get(), block.data(), block.size(), 0);
        if (count < 0 && errno == EAGAIN)
            BOOST_FAIL("the server is silent after: " << body_.substr(0, 2000));
        if (count <= 0)
            break;
        unparsed_.append(block.data(), count);
    }
    return {parser_->status(), parser_->headers(), body_, parser_->is_done()};
}

std::string alert(std::string_view fingerprint, std::string_view start, std::string_view status) {
    return fmt::format(R"({{"status": "{}", "fingerprint": "{}", "startsAt": "{}",
                           "labels": {{"alertname": "Down", "namespace": "shop", "pod": "web"}},
                           "annotations": {{"summary": "It is down."}}}})",
                       status, fingerprint, start);
}

std::string webhook(const std::vector<std::string>& alerts) {
    return fmt::format(R"({{"version": "4", "alerts": [{}]}})", fmt::join(alerts, ","));
}

std::string describe_receipts(const api_response& answer) {
    std::string words = std::to_string(answer.status);
    const json::object fields = answer.fields();
    for (const json::value& item : array_field(fields, "alerts"))
        words.append(" ").append(text_field(item.as_object(), "status"));
    return words;
}

std::string route_of(const api_response& answer, std::size_t index) {
    return fmt::format("/v1/sessions/{}",
                       text_field(answer.fields().at("alerts").at(index).as_object(), "id"));
}

void served_site::serve(const std::vector<json::object>& replies,
                        std::vector<std::string> options) {
    options.insert(options.begin(), {"serve", "--listen", "127.0.0.1:0"});
    if (!replies.empty())
        options.push_back(replay_option(replies));
    program_options started = belay_options(options);
    started.command.insert(started.command.begin(),
                           {"/bin/sh", "-c", launcher + R"( ulimit -Sn 1024 && exec "$@")", "sh"});
    server.emplace(started);
    if (!eventually([this] { return server->out().ends_with('\n'); }))
        BOOST_FAIL("it did not start: " << stop(SIGKILL).err);
    port = std::stoi(server->out().substr(server->out().rfind(':') + 1));
}

void served_site::signal(int number) const {
    ::kill(server->pid(), number);
}

program_result served_site::stop(int signal_number) {
    signal(signal_number);
    return server->wait();
}

api_response served_site::get(std::string_view target, std::string_view headers) const {
    client caller(port, token);
    caller.request("GET", target, {}, headers);
    return caller.read();
}

api_response served_site::post(std::string_view target, std::string_view body) const {
    client caller(port, token);
    caller.request("POST", target, body);
    return caller.read();
}

api_response served_site::send(const std::vector<std::string>& alerts) const {
    return post("/v1/alerts", webhook(alerts));
}

double served_site::metric(std::string_view name) const {
    const std::string text = get("/metrics").body;
    const std::string start = fmt::format("\nbelay_{} ", name);
    BOOST_REQUIRE(contains(text, start));
    return std::stod(text.substr(text.find(start) + start.size()));
}

std::string served_site::start_session(std::string_view prompt) const {
    const api_response made =
        post("/v1/sessions", json::serialize(json::object{{"prompt", prompt}}));
    BOOST_REQUIRE_MESSAGE(made.status == 201, made.body);
    BOOST_TEST(made.headers.at("location") == "/v1/sessions/" + made.id());
    return made.headers.at("location");
}

json::object served_site::await_state(std::string_view route, std::string_view state) const {
    json::object session;
    const bool reached = eventually([&] {
        session = get(route).fields();
        return text_field(session, "state") == state;
    });
    BOOST_REQUIRE_MESSAGE(reached, session);
    return session;
}

std::string served_site::journal_of(std::string_view route) const {
    return read(fmt::format("state/belay/sessions/{}.jsonl", route.substr(route.rfind('/') + 1)));
}

} // namespace belay::test
