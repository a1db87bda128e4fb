#include "async/read_some.hpp"

#include "async/blocking.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>

namespace belay::async {

task<std::string> read_some(int input, std::stop_token stop) {
    const auto bytes = std::make_shared<std::string>(std::size_t{256} << 10, '\0');
    const std::function<void()> work = [input, bytes] {
        pollfd readable{.fd = input, .events = POLLIN};
        TEMP_FAILURE_RETRY(::poll(&readable, 1, -1));
        const ssize_t count = TEMP_FAILURE_RETRY(::read(input, bytes->data(), bytes->size()));
        bytes->resize(std::max<ssize_t>(count, 0));
    };
    const wait_end end = co_await run_blocking(work, std::move(stop));
    if (end != wait_end::raised)
        co_return std::string();
    co_return std::move(*bytes);
}

} // namespace belay::async
