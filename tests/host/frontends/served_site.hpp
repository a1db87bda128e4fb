// A site that runs `belay serve`, and a client that can misbehave.
#pragma once

#include "net/reply_parser.hpp"
#include "support/fs/file.hpp"
#include "tests/support/probe_site.hpp"

namespace belay::test {

inline constexpr std::string_view api_token = "token-of-the-tests";

struct api_response {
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
    explicit client(int port, std::string_view token = api_token);

    void send(std::string_view bytes) const;

    /// With the token. `headers` are further lines, each ending in CRLF.
    void request(std::string_view method, std::string_view target, std::string_view body = {},
                 std::string_view headers = {}) const;

    /// Reads to the end of a response, or until its body has `part`. The next call goes on there.
    api_response read(std::string_view part = {});

private:
    support::descriptor socket_;
    std::string token_;
    std::string unparsed_;
    std::string body_;
    std::optional<net::reply_parser> parser_;
};

/// One alert of a webhook, and a webhook of such alerts.
std::string alert(std::string_view fingerprint, std::string_view start = "2030-01-01T00:00:00Z",
                  std::string_view status = "firing");
std::string webhook(const std::vector<std::string>& alerts);

/// The answer to a webhook, as "200 started repeat".
std::string describe_receipts(const api_response& answer);

/// The route of an alert's session.
std::string route_of(const api_response& answer, std::size_t index = 0);

class served_site : public probe_site {
public:
    served_site() { env["BELAY_TOKEN"] = api_token; }

    /// With a model that gives these replies in each session; with none, the manifest's.
    void serve(const std::vector<json::object>& replies, std::vector<std::string> options = {});

    void signal(int number) const;
    program_result stop(int signal_number);

    api_response get(std::string_view target, std::string_view headers = {}) const;
    api_response post(std::string_view target, std::string_view body = {}) const;

    api_response send(const std::vector<std::string>& alerts) const;

    /// The value of belay_NAME.
    double metric(std::string_view name) const;

    /// Starts a session, and gives its route.
    std::string start_session(std::string_view prompt = "go") const;

    /// The session, once it is in this state.
    json::object await_state(std::string_view route, std::string_view state) const;

    std::string journal_of(std::string_view route) const;

    std::optional<program> server;
    int port = 0;
    std::string token{api_token};
    std::string launcher; ///< Shell commands to run before the server, each ending in &&.
};

} // namespace belay::test
