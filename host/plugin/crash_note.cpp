#include "plugin/crash_note.hpp"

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

constinit thread_local const std::string* suspect = nullptr;

void on_fatal_signal(int signal) {
    const auto say = [](std::string_view text) {
        std::ignore = ::write(STDERR_FILENO, text.data(), text.size());
    };
    if (suspect) {
        say("belay: the plugin ");
        say(*suspect);
        say(" crashed, and took the host with it;");
    } else {
        say("belay: the host crashed; if a plugin's own thread was the cause,");
    }
    say(" \"isolation\": \"process\" in its manifest entry would contain that\n");
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

} // namespace

void note_crashes() {
    struct sigaction noting{};
    noting.sa_handler = on_fatal_signal;
    noting.sa_flags = SA_ONSTACK; // Go's threads need that of every handler.
    for (const int signal : fatal_signals)
        if (struct sigaction now{};
            ::sigaction(signal, nullptr, &now) == 0 && now.sa_handler == SIG_DFL)
            ::sigaction(signal, &noting, nullptr);
}

crash_suspect::crash_suspect(const std::string& name) {
    suspect = &name;
}

crash_suspect::~crash_suspect() {
    suspect = nullptr;
}

} // namespace belay::plugin
