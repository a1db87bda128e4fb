#include "plugin/crash_report.hpp"

#include <unistd.h>

#include <array>
#include <csignal>
#include <string_view>
#include <tuple>

namespace belay::plugin {
namespace {

#ifdef __SANITIZE_THREAD__ // It hides its own handlers from sigaction.
constexpr std::array fatal_signals{SIGABRT};
#else
constexpr std::array fatal_signals{SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGFPE};
#endif

constinit thread_local const std::string* running_plugin = nullptr;

void on_fatal_signal(int signal) {
    const auto print = [](std::string_view text) {
        std::ignore = ::write(STDERR_FILENO, text.data(), text.size());
    };
    if (running_plugin) {
        print("belay: the plugin ");
        print(*running_plugin);
        print(" crashed, and took the host with it;");
    } else {
        print("belay: the host crashed; if a plugin's own thread was the cause,");
    }
    print(" \"isolation\": \"process\" in its manifest entry would contain that\n");
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

} // namespace

void install_crash_handler() {
    struct sigaction handler{};
    handler.sa_handler = on_fatal_signal;
    handler.sa_flags = SA_ONSTACK; // Go's runtime requires this flag on every handler.
    for (const int signal : fatal_signals)
        if (struct sigaction now{};
            ::sigaction(signal, nullptr, &now) == 0 && now.sa_handler == SIG_DFL)
            ::sigaction(signal, &handler, nullptr);
}

crash_context::crash_context(const std::string& name) {
    running_plugin = &name;
}

crash_context::~crash_context() {
    running_plugin = nullptr;
}

} // namespace belay::plugin
