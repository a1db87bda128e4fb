#include "audit/cost_proxy.hpp"

#include "async/waiting.hpp"
#include "journal/secret_mask.hpp"
#include "model/protocol.hpp"
#include "net/http_client.hpp"
#include "support/json/fields.hpp"
#include "support/json/json_text.hpp"
#include "support/text/names.hpp"
#include "support/text/text.hpp"

#include <fmt/chrono.h>

#include <array>
#include <cmath>
#include <cstdlib>

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

namespace belay::audit {
namespace {

constexpr std::size_t max_log_bytes = std::size_t{64} << 20;
constexpr std::chrono::seconds longest_batch{75};
constexpr std::chrono::seconds max_log_wait{15};

std::optional<double> spend_in(const json::array& rows, std::string_view id) {
    for (const json::value& item : rows) {
        const json::object* row = item.if_object();
        if (row &&
            (text_field(*row, "request_id") == id || text_field(*row, "litellm_call_id") == id))
            return amount_field(*row, "spend");
    }
    return std::nullopt;
}

class spend_logs {
public:
    spend_logs(std::string_view base, std::string variable, std::string key)
        : variable_(std::move(variable)), key_(std::move(key)) {
        for (const std::string_view ending : {"/", "/v1"})
            if (base.ends_with(ending))
                base.remove_suffix(ending.size());
        url_ = model::join_url(base, "/spend/logs");
    }

    /// Asks for one row at a time: a wider query can exhaust a proxy's memory, or be silently
    /// truncated.
    task<result<void>> look_up(billed_call& call) {
        for (const std::string billed_call::* id : ids) {
            if (call.spend_usd || (call.*id).empty())
                continue;
            const auto rows = co_await rows_for(call.*id);
            if (!rows)
                co_return rows.error();
            call.spend_usd = spend_in(*rows, call.*id);
        }
        co_return result<void>();
    }

private:
    static constexpr std::array ids{&billed_call::request_id, &billed_call::proxy_call_id};

    task<result<json::array>> rows_for(const std::string& id) {
        net::http_request request;
        request.url = fmt::format("{}?request_id={}", url_,
                                  boost::urls::encode(id, boost::urls::unreserved_chars));
        if (!key_.empty())
            request.headers["Authorization"] = "Bearer " + key_;
        const std::stop_token never;
        auto response = co_await http_.send(request, never);
        if (!response)
            co_return failure{response.error().message};
        const auto body = co_await response->read_all(max_log_bytes, never);
        if (!body)
            co_return failure{body.error().message};
        if (response->status() != 200)
            co_return refusal(response->status(), *body);
        auto rows = support::parse_json(*body);
        if (!rows || !rows->is_array())
            co_return fail("the reply is not a list of rows; is this a LiteLLM proxy?");
        co_return std::move(rows->get_array());
    }

    failure refusal(int status, std::string_view body) const {
        const model::fault problem = model::classify_error(status, body);
        const std::map secrets{std::pair{variable_, key_}};
        const journal::secret_mask mask(secrets);
        const std::string said = support::shorten(mask.masked(problem.message), 400);
        if (problem.kind == model::fault::cause::bad_key)
            return fail("{} (put a key that may read them in {}, or name another variable with "
                        "--api-key-env)",
                        said, variable_);
        return {said};
    }

    net::http_client http_;
    std::string url_;
    std::string variable_;
    std::string key_;
};

} // namespace

std::string_view billed_call::status() const {
    constexpr double rounding = 1e-9;
    if (!spend_usd)
        return "missing";
    if (!cost_usd)
        return "unpriced";
    return std::abs(*cost_usd - *spend_usd) <= rounding ? "equal" : "different";
}

task<result<void>> look_up_spend(const proxy_access& proxy, std::vector<billed_call>& calls) {
    const std::string variable =
        proxy.key_variable.empty() ? "LITELLM_API_KEY" : proxy.key_variable;
    const char* key = std::getenv(variable.c_str());
    if (!key && !proxy.key_variable.empty())
        co_return fail("{} is not set", variable);
    spend_logs logs(proxy.url, variable, std::string(support::trim(key ? key : "")));

    const std::string recent =
        fmt::format("{:%FT%T}", fmt::gmtime(std::time(nullptr) - longest_batch.count()));
    std::optional<clock::time_point> deadline;
    const std::stop_token never;
    for (billed_call& call : calls) {
        for (;;) {
            const auto asked = co_await logs.look_up(call);
            if (!asked)
                co_return asked;
            if (call.spend_usd || call.time < recent || (deadline && clock::now() > *deadline))
                break;
            if (!deadline) {
                deadline = clock::now() + max_log_wait;
                fmt::print(stderr, "Waiting up to {} for the proxy to log the newest calls.\n",
                           max_log_wait);
            }
            co_await async::sleep(std::chrono::seconds(1), never);
        }
    }
    co_return result<void>();
}

} // namespace belay::audit
