#include "tests/support/program.hpp"

#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>

namespace belay::test {
namespace {

std::vector<char*> as_argv(std::vector<std::string>& words) {
    std::vector<char*> pointers(words.size() + 1);
    for (std::size_t index = 0; index < words.size(); ++index)
        pointers[index] = words[index].data();
    return pointers;
}

} // namespace

std::vector<json::object> program_result::events(std::string_view type) const {
    std::vector<json::object> found;
    for (const std::string_view line : support::split_lines(out)) {
        auto event = support::parse_json_object(line, 2 * support::max_json_depth);
        if (!event)
            throw std::runtime_error(fmt::format("not an event: {}", line));
        if (type.empty() || text_field(*event, "type") == type)
            found.push_back(std::move(*event));
    }
    return found;
}

json::object program_result::event(std::string_view type) const {
    const auto found = events(type);
    if (found.empty())
        throw std::runtime_error(fmt::format("no {} event; exit {}\n{}{}", type, exit_code, err,
                                             support::shorten(out, 4000)));
    return found.back();
}

std::string program_result::content() const {
    return std::string(text_field(event("tool_result"), "content"));
}

program::program(const program_options& options) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int number = 0;
    for (const char* name : {"in", "out", "err"}) {
        const std::string file = streams_.write(name, number == 0 ? options.input : "");
        const std::string& opened = options.terminal.empty() ? file : options.terminal;
        posix_spawn_file_actions_addopen(&actions, number++, opened.c_str(), O_RDWR, 0);
    }
    if (!options.directory.empty())
        posix_spawn_file_actions_addchdir_np(&actions, options.directory.c_str());

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);

    std::vector<std::string> command = options.command;
    std::vector<std::string> env;
    env.reserve(options.env.size());
    for (const auto& [name, value] : options.env)
        env.push_back(fmt::format("{}={}", name, value));
    const int error = posix_spawnp(&pid_, command[0].c_str(), &actions, &attributes,
                                   as_argv(command).data(), as_argv(env).data());
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (error != 0)
        throw std::system_error(error, std::generic_category(), "cannot start " + command[0]);
}

program::~program() {
    if (pid_ > 0) {
        ::kill(pid_, SIGKILL);
        ::waitpid(pid_, nullptr, 0);
    }
}

program_result program::wait() {
    int status = 0;
    if (!eventually([&] { return ::waitpid(pid_, &status, WNOHANG) == pid_; }))
        throw std::runtime_error("the program did not end:\n" + streams_.read("err") + out());
    pid_ = 0;
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), out(),
            streams_.read("err")};
}

bool eventually(const std::function<bool()>& condition) {
    using namespace std::chrono;
    const auto deadline = steady_clock::now() + seconds(90);
    while (!condition()) {
        if (steady_clock::now() > deadline)
            return false;
        std::this_thread::sleep_for(milliseconds(2));
    }
    return true;
}

} // namespace belay::test
