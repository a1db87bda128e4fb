// `mcp`: the gated tools for any MCP client, on standard input and output.
#include "cli/front_end.hpp"
#include "frontends/mcp/server.hpp"

#include <unistd.h>

namespace belay::cli {
namespace {

task<int> serve_client(front_end& front) {
    const frontends::mcp_channel client{STDIN_FILENO,
                                        std::bind_front(&console::put_json, &front.screen)};
    const result<void> served = co_await frontends::serve_mcp(front.deployment, BELAY_VERSION,
                                                              client, front.cancel.get_token());
    if (!served)
        co_return refuse_usage(served.error());
    co_return front.cancel.stop_requested() ? exit_code::cancelled : exit_code::success;
}

} // namespace

command mcp_command() {
    const auto given = std::make_shared<common_options>();
    return {"mcp", "Be an MCP server on standard input and output, with the gated tools",
            given->after({}), [given] { return with_deployment(*given, serve_client); }};
}

} // namespace belay::cli
