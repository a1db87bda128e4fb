// A site that runs `belay serve`, and a client that can misbehave.
#pragma once

#include "net/reply_parser.hpp"
#include "support/fs/file.hpp"
#include "tests/support/probe_site.hpp"

namespace belay::test {

inline constexpr std::string_view api_token = "token-of-the-tests";

struct http_answer {
    int status = 0; ///< 0 if the connection closed first.
    std::map<std::string, std::string> headers;
    std::string body;
    bool is_whole = false;

    json::object fields() const { return json::parse(body).as_object(); }
    std::string id() const { return std::string(text_field(fields(), "id")); }

    /// Of an event stream: those of this type, or all.
    std::vector<json::object> events(std::string_view type = {}) const;
};

class client {
public:
    explicit client(int port);

    void send(std::string_view bytes) const;

    /// With the token. `headers` are further lines, each ending in CRLF.
    void request(std::string_view method, std::string_view target, std::string_view body = {},
                 std::string_view headers = {}) const;

    /// Reads to the end of a response, or until its body has `part`. The next call goes on there.
    http_answer read(std::string_view part = {});

private:
    support::descriptor socket_;
    std::string unparsed_;
    std::string body_;
    std::optional<net::reply_parser> parser_;
};

class served_site : public probe_site {
public:
    served_site() { env["BELAY_TOKEN"] = api_token; }

    /// With a model that gives these replies in each session; with none, the manifest's.
    void serve(const std::vector<json::object>& replies, std::vector<std::string> options = {});

    void signal(int number) const;
    program_result stop(int signal_number);

    http_answer get(std::string_view target, std::string_view headers = {}) const;
    http_answer post(std::string_view target, std::string_view body = {}) const;

    /// Starts a session, and gives its route.
    std::string begin(std::string_view prompt = "go") const;

    /// The session, once it is in this state.
    json::object once(std::string_view route, std::string_view state) const;

    std::string journal_of(std::string_view route) const;

    std::optional<program> server;
    int port = 0;
};

} // namespace belay::test
