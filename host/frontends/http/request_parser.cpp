#include "frontends/http/request_parser.hpp"

#include <utility>

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/url/parse.hpp>

namespace belay::frontends {
namespace {

namespace http = boost::beast::http;

constexpr std::uint32_t max_head_bytes = 16 << 10;

} // namespace

struct request_parser::beast_parser : http::request_parser<http::string_body> {};

request_parser::request_parser(std::size_t max_body_bytes)
    : parser_(std::make_unique<beast_parser>()), max_body_bytes_(max_body_bytes) {
    parser_->header_limit(max_head_bytes);
    parser_->body_limit(UINT64_MAX);
}

request_parser::~request_parser() = default;

api_result<bool> request_parser::feed_head(std::string& input) {
    if (const auto fed = feed(input, true); !fed)
        return fed.error();
    if (!parser_->is_header_done())
        return false;
    if (const auto taken = take_head(); !taken)
        return taken.error();
    return true;
}

api_result<bool> request_parser::feed_body(std::string& input) {
    const auto is_too_large = [this] {
        return parser_->content_length().value_or(parser_->get().body().size()) > max_body_bytes_;
    };
    if (!is_too_large())
        if (const auto fed = feed(input, false); !fed)
            return fed.error();
    if (is_too_large())
        return problem{413, fmt::format("the body has more than {} bytes (--max-body-bytes)",
                                        max_body_bytes_)};
    return is_done();
}

void request_parser::multiply_body_limit(std::size_t factor) {
    max_body_bytes_ = std::min(max_body_bytes_, SIZE_MAX / factor) * factor;
}

bool request_parser::is_done() const {
    return parser_->is_done();
}

std::string request_parser::take_body() {
    return std::move(parser_->get().body());
}

api_result<void> request_parser::feed(std::string& input, bool head_only) {
    std::string_view left = input;
    boost::system::error_code error;
    while (!error && !left.empty() && !(head_only ? parser_->is_header_done() : is_done()))
        left.remove_prefix(parser_->put(boost::asio::buffer(left.data(), left.size()), error));
    head_bytes_ += head_only ? input.size() - left.size() : 0;
    input.erase(0, input.size() - left.size());

    const bool waits = error == http::error::need_more;
    if (error == http::error::header_limit ||
        head_bytes_ + (waits ? input.size() : 0) > max_head_bytes)
        return problem{
            431, fmt::format("the request has more than {} KiB of headers", max_head_bytes >> 10)};
    if (error && !waits)
        return problem{400, fmt::format("the request is not valid HTTP/1.1 ({})", error.message())};
    return {};
}

api_result<void> request_parser::take_head() {
    const auto& parsed = parser_->get();
    head_.method = std::string(parsed.method_string());
    head_.authorization = std::string(parsed[http::field::authorization]);
    head_.last_event_id = std::string(parsed["Last-Event-ID"]);
    head_.expects_continue = boost::beast::iequals(parsed[http::field::expect], "100-continue");
    head_.takes_chunks = parsed.version() >= 11;
    head_.keeps_alive = head_.takes_chunks && parser_->keep_alive();
    // Its body would be taken for the next request.
    if (parsed.count(http::field::transfer_encoding) != 0 && !parser_->chunked())
        return problem{400, "the only Transfer-Encoding is chunked"};

    const auto url = boost::urls::parse_uri_reference(parsed.target());
    if (!url)
        return problem{400, "the request's target is not a valid URL"};
    for (std::string segment : url->segments())
        head_.path.push_back(std::move(segment));
    for (const auto& parameter : url->params())
        head_.query[parameter.key] = parameter.value;
    return {};
}

std::string_view reason_phrase(int status) {
    return http::obsolete_reason(http::int_to_status(static_cast<unsigned>(status)));
}

} // namespace belay::frontends
