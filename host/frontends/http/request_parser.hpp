// Reads one HTTP/1.1 request from its bytes, however they are split. No I/O.
#pragma once

#include "frontends/http/problem.hpp"

#include <map>
#include <memory>
#include <vector>

namespace belay::frontends {

struct request_head {
    std::string method;
    std::vector<std::string> path; ///< Its segments, decoded.
    std::map<std::string, std::string> query;
    std::string authorization;
    std::string last_event_id;
    bool expects_continue = false;
    bool takes_chunks = false; ///< False for HTTP/1.0.
    bool keeps_alive = false;
};

class request_parser {
public:
    explicit request_parser(std::size_t max_body_bytes);
    ~request_parser();

    /// Takes what it can of the head from the front of `input`. True once the head is whole.
    api_result<bool> feed_head(std::string& input);

    /// The same for the body. A declared length that is too large fails before any of it has come.
    api_result<bool> feed_body(std::string& input);

    void multiply_body_limit(std::size_t factor);

    bool is_done() const;
    const request_head& head() const { return head_; }
    std::string take_body();

private:
    struct beast_parser;

    api_result<void> feed(std::string& input, bool head_only);
    api_result<void> take_head();

    std::unique_ptr<beast_parser> parser_;
    std::size_t max_body_bytes_;
    std::size_t head_bytes_ = 0;
    request_head head_;
};

/// "Not Found" for 404.
std::string_view reason_phrase(int status);

} // namespace belay::frontends
