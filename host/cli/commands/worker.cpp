#include "plugin/worker.hpp"
#include "cli/commands.hpp"

namespace belay::cli {
namespace {

task<int> serve() {
    co_await plugin::serve_as_worker();
    co_return exit_code::success;
}

} // namespace

// The host starts this for an isolated plugin. It is not for people, so the help leaves it out.
command worker_command() {
    return {.name = "worker", .run = serve};
}

} // namespace belay::cli
