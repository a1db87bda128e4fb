#include "delivery.hpp"

#include "support/time/sleep.hpp"
#include "support/wire/retry_after.hpp"

namespace belay::notify {
namespace {

using wait_time = std::chrono::duration<double>;

constexpr std::chrono::seconds min_reply_timeout{10};
constexpr wait_time max_pause = std::chrono::hours(1);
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

http_response deliver(const call& owner, http_request request, int max_retries,
                      channel_pause& paused_until) {
    using std::chrono::steady_clock;
    const auto deadline = steady_clock::now() + delivery_timeout;
    const auto last_start = deadline - min_reply_timeout;
    http_response response;
    response.failure = "the server has asked for a pause";
    wait_time backoff{};
    for (int retries = 0;;) {
        const wait_time wait =
            std::max<wait_time>(backoff, paused_until.load() - steady_clock::now());
        if (wait > last_start - steady_clock::now() ||
            !support::sleep_for(wait, owner.stop_token()))
            return response;
        // A slow server may have taken the post, so wait for it rather than send a copy.
        request.timeout = std::chrono::ceil<std::chrono::seconds>(deadline - steady_clock::now());
        response = fetch(owner.host(), request, max_reply_bytes);
        if (!is_transient(response.status))
            return response;
        const std::optional<wait_time> asked = requested_wait(response);
        if (asked)
            paused_until = steady_clock::now() +
                           std::chrono::ceil<steady_clock::duration>(std::min(*asked, max_pause));
        backoff = wait_time(1 << retries);
        const bool is_rate_limited = response.status == 429 && asked;
        if (!is_rate_limited && retries++ == max_retries)
            return response;
    }
}

} // namespace belay::notify
