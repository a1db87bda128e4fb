#include "delivery.hpp"

#include "support/time/sleep.hpp"
#include "support/wire/retry_after.hpp"

namespace belay::notify {
namespace {

using wait_time = std::chrono::duration<double>;

constexpr std::chrono::seconds reply_timeout{10};
constexpr std::size_t max_reply_bytes = 4096;

bool is_transient(int status) {
    return status == 0 || status == 408 || status == 429 || status >= 500;
}

std::optional<wait_time> requested_wait(const http_response& response) {
    const auto header = response.headers.find("retry-after");
    return header == response.headers.end() ? std::nullopt
                                            : support::parse_retry_after(header->second);
}

} // namespace

http_response deliver(const call& owner, http_request request, int max_retries) {
    using std::chrono::steady_clock;
    const auto last_start = steady_clock::now() + delivery_timeout - reply_timeout;
    request.timeout = reply_timeout;
    for (int retries = 0;;) {
        http_response response = fetch(owner.host(), request, max_reply_bytes);
        const std::optional<wait_time> asked = requested_wait(response);
        const wait_time wait = std::max(wait_time(1 << retries), asked.value_or(wait_time()));
        const bool is_rate_limited = response.status == 429 && asked;
        if (!is_transient(response.status) || (!is_rate_limited && retries++ == max_retries) ||
            wait > last_start - steady_clock::now() ||
            !support::sleep_for(wait, owner.stop_token()))
            return response;
    }
}

} // namespace belay::notify
