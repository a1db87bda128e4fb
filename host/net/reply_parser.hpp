// Reads one HTTP/1.1 reply from its bytes, however they are split. No I/O.
#pragma once

#include "support/result.hpp"

#include <map>
#include <memory>

namespace belay::net {

class reply_parser {
public:
    /// `head_only` is for the replies to HEAD and CONNECT.
    explicit reply_parser(bool head_only);
    ~reply_parser();

    /// Takes what it can from the front of `input`, and appends the body's bytes to `body`, also
    /// those that come before a failure. Interim replies (1xx) are skipped.
    result<void> feed(std::string& input, std::string& body);

    /// The connection has closed. Fails unless that ends the reply.
    result<void> finish();

    bool has_head() const { return status_ != 0; }
    bool is_done() const;

    /// Whether the connection may carry another request after this reply.
    bool keeps_alive() const;

    int status() const { return status_; }

    /// Names are in lower case; the values of a repeated name are joined with commas.
    const std::map<std::string, std::string>& headers() const { return headers_; }

private:
    struct beast_parser;

    void restart();
    void take_head();

    std::unique_ptr<beast_parser> parser_;
    bool head_only_;
    std::size_t head_bytes_ = 0;
    int status_ = 0;
    std::map<std::string, std::string> headers_;
};

} // namespace belay::net
