#include "net/reply_parser.hpp"

#include "support/text/ascii.hpp"

#include <utility>

#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/parser.hpp>

namespace belay::net {
namespace {

namespace http = boost::beast::http;

constexpr std::uint32_t max_head_bytes = 64 << 10;

} // namespace

struct reply_parser::beast_parser : http::response_parser<http::buffer_body> {};

reply_parser::reply_parser(bool head_only) : head_only_(head_only) {
    restart();
}

reply_parser::~reply_parser() = default;

void reply_parser::restart() {
    parser_ = std::make_unique<beast_parser>();
    parser_->header_limit(max_head_bytes);
    parser_->body_limit(UINT64_MAX);
    parser_->skip(head_only_);
}

void reply_parser::take_head() {
    const auto& head = parser_->get();
    if (head.result_int() < 200) {
        restart();
        return;
    }
    status_ = static_cast<int>(head.result_int());
    for (const auto& field : head) {
        std::string& value = headers_[support::lower_case(field.name_string())];
        value.append(value.empty() ? "" : ", ").append(field.value().data(), field.value().size());
    }
}

result<void> reply_parser::feed(std::string& input, std::string& body) {
    std::string_view left = input;
    std::size_t body_size = body.size();
    body.resize(body_size + left.size());
    boost::system::error_code error;
    while (!error && !left.empty() && !is_done()) {
        auto& room = parser_->get().body();
        room.data = body.data() + body_size;
        room.size = body.size() - body_size;
        const std::size_t used = parser_->put(boost::asio::buffer(left.data(), left.size()), error);
        body_size = body.size() - room.size;
        left.remove_prefix(used);
        if (!has_head()) {
            head_bytes_ += used;
            if (head_bytes_ > max_head_bytes)
                error = http::error::header_limit;
            else if (!error && parser_->is_header_done())
                take_head();
        }
    }
    body.resize(body_size);
    input.erase(0, input.size() - left.size());

    const bool waits = error == http::error::need_more;
    if (error == http::error::header_limit || (waits && input.size() > max_head_bytes))
        return fail("its reply has more than {} KiB of headers", max_head_bytes >> 10);
    if (error && !waits)
        return fail("its reply is not valid HTTP/1.1 ({})", error.message());
    return {};
}

result<void> reply_parser::finish() {
    if (!has_head())
        return fail("it closed the connection without a reply");
    boost::system::error_code error;
    parser_->put_eof(error);
    if (error)
        return fail("it closed the connection before the end of its reply");
    return {};
}

bool reply_parser::is_done() const {
    return has_head() && parser_->is_done();
}

bool reply_parser::keeps_alive() const {
    return parser_->keep_alive();
}

} // namespace belay::net
