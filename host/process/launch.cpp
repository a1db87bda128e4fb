#include "process/launch.hpp"

#include "sandbox/syscall_filter.hpp"
#include "support/fs/paths.hpp"
#include "support/fs/variable.hpp"
#include "support/json/json_text.hpp"
#include "support/text/text.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace belay::process {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t status_file = 2; // An index into `files_`.

std::string_view own_search_path() {
    return support::variable("PATH", "/usr/local/bin:/usr/bin:/bin");
}

std::string_view search_path_of(const process_options& options) {
    const auto path = options.env.find("PATH");
    return path == options.env.end() ? own_search_path() : path->second;
}

/// Skips any `bwrap` that a sandboxed command could have written or could replace.
fs::path find_bubblewrap(const sandbox_options& options, const fs::path& workspace) {
    std::vector<fs::path> unsafe{workspace};
    for (const std::string& path : options.writable)
        if (const auto folder = support::resolve_path(support::absolute_path(path, workspace)))
            unsafe.push_back(*folder);
    std::erase(unsafe, "/"); // A common workspace in containers; it would exclude every path.

    const auto is_safe = [&](const fs::path& path) {
        const auto resolved = support::resolve_path(path);
        return resolved && std::ranges::none_of(unsafe, [&](const fs::path& folder) {
                   return support::is_within(path, folder) || support::is_within(*resolved, folder);
               });
    };
    return find_program("bwrap", own_search_path(), is_safe);
}

support::descriptor memory_file(std::string_view bytes) {
    support::descriptor file(::memfd_create("belay-sandbox", MFD_CLOEXEC));
    if (!file || !support::write_all(file.get(), bytes))
        return support::descriptor();
    ::lseek(file.get(), 0, SEEK_SET);
    return file;
}

/// A number from bubblewrap's status file, which has one JSON object a line.
std::optional<int> reported(const support::descriptor& status, std::string_view key) {
    std::array<char, 4096> block{};
    const ssize_t size = std::max<ssize_t>(::pread(status.get(), block.data(), block.size(), 0), 0);
    for (const auto line : support::split_lines({block.data(), static_cast<std::size_t>(size)}))
        if (const auto report = support::parse_json_object(line); report && report->contains(key))
            return field_or(*report, key, 0);
    return std::nullopt;
}

} // namespace

result<spawn_request> plain_launch(const process_options& options,
                                   const sandbox::boundaries& limits) {
    const fs::path directory = support::absolute_path(options.directory, limits.workspace);
    std::error_code absent;
    if (!fs::is_directory(directory, absent))
        return fail("cannot start a program in {}: there is no such folder", directory.native());

    const std::string& name = options.command.front();
    const fs::path program = name.find('/') != std::string::npos
                                 ? directory / name
                                 : find_program(name, search_path_of(options));
    if (program.empty())
        return fail("cannot start {}: it is not on PATH; install it, or give its full path", name);
    spawn_request request{program,   options.command, options.env,
                          directory, {-1, -1, -1},    options.clean_env};
    request.arguments.front() = program; // Or it would search PATH for itself, less carefully.
    return request;
}

result<sandboxed_launch> sandboxed_launch::prepare(const process_options& options,
                                                   const sandbox::boundaries& limits) {
    const fs::path bubblewrap = find_bubblewrap(*options.sandbox, limits.workspace);
    if (bubblewrap.empty())
        return sandbox_failure("bwrap is not on PATH, outside the folders that commands can write");
    const auto inner = plain_launch(options, limits);
    if (!inner)
        return inner.error();
    auto plan = sandbox::plan_sandbox(*options.sandbox, limits, search_path_of(options));
    if (!plan)
        return fail("the sandbox cannot start, so the command did not run: {}",
                    plan.error().message);

    // The options go through a file, since any user can read a command line. The child's variables
    // are set by options too, so that LD_PRELOAD cannot affect bubblewrap itself.
    std::vector<std::string>& words = plan->options;
    words.insert(words.end(), {"--chdir", inner->directory});
    for (const auto& [name, value] : options.env)
        words.insert(words.end(), {"--setenv", name, value});
    std::string packed;
    for (const std::string& word : words)
        packed.append(word).push_back('\0');

    sandboxed_launch launch;
    launch.tripwires_ = std::move(plan->tripwires);
    launch.broker_ = sandbox::socket_broker::create(std::move(plan->exposed_sockets));
    const auto filter = sandbox::syscall_filter(launch.broker_ != nullptr);
    if (!filter)
        return fail("cannot start the sandbox: {}", filter.error().message);
    plan->files.insert(plan->files.begin(), {packed, *filter, ""});
    for (const std::string& bytes : plan->files)
        if (!launch.files_.emplace_back(memory_file(bytes)))
            return fail("cannot start the sandbox: {}", support::last_error());

    spawn_request& outer = launch.request_;
    outer.program = bubblewrap;
    outer.directory = "/";
    outer.clean_env = options.clean_env;
    outer.descriptors = {-1, -1, -1};
    outer.arguments = {"bwrap", "--args", "3", "--seccomp", "4", "--json-status-fd", "5", "--"};
    static_assert(sandbox::first_plan_file == 6);
    outer.arguments.insert(outer.arguments.end(), inner->arguments.begin(), inner->arguments.end());
    if (inner->program == "/proc/self/exe") { // Inside, that path would lead to bubblewrap.
        outer.arguments[outer.arguments.size() - inner->arguments.size()] =
            fmt::format("/proc/self/fd/{}", outer.descriptors.size() + launch.files_.size());
        launch.files_.emplace_back(::open("/proc/self/exe", O_PATH | O_CLOEXEC));
    }
    for (const support::descriptor& file : launch.files_)
        outer.descriptors.push_back(file.get());
    return launch;
}

pid_t sandboxed_launch::first_process() const {
    return reported(files_[status_file], "child-pid").value_or(0);
}

bool sandboxed_launch::ran_command() const {
    return reported(files_[status_file], "exit-code").has_value();
}

std::string sandboxed_launch::restore() const {
    std::string report;
    for (const sandbox::tripwire& wire : tripwires_)
        report += wire.restore();
    return report;
}

failure sandbox_failure(std::string_view why) {
    why = support::trim(why);
    if (why.starts_with("bwrap: execvp"))
        return fail("cannot start the program in the sandbox ({}); if its folder is hidden there, "
                    "add it to `expose`",
                    why);
    // AppArmor lets bwrap make the namespace, and then denies it the first step in there.
    if (why.find("uid map: Permission denied") != why.npos ||
        why.find("loopback: Failed RTM_NEW") != why.npos)
        return fail("the sandbox cannot start, so the command did not run: {}\n"
                    "The usual cause is AppArmor, which restricts user namespaces on Ubuntu. To "
                    "allow them for bwrap alone, load its profile:\n"
                    "  sudo apt install apparmor-profiles\n"
                    "  sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict "
                    "/etc/apparmor.d/\n"
                    "  sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict",
                    why);
    return fail("the sandbox cannot start, so the command did not run: {}\n"
                "It needs bubblewrap 0.8 or later (apt install bubblewrap) and the right to make "
                "user namespaces, which containers often withhold. To run without it, set "
                "\"sandbox\": \"off\" in the plugin's config.",
                why.empty() ? "bwrap gave no reason" : why);
}

} // namespace belay::process
