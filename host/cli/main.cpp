#include "async/blocking.hpp"
#include "cli/commands.hpp"

#include <csignal>
#include <cstdio>

int main(int argc, char** argv) {
    // Make a closed pipe or the file size limit fail the write, not kill the process.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);

    const int code = belay::cli::run_command_line(argc, argv);
    if (belay::async::pool_is_busy()) { // Skip static destructors while a thread is running.
        std::fflush(nullptr);
        std::quick_exit(code);
    }
    return code;
}
