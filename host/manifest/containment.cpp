#include "manifest/containment.hpp"

#include "support/fs/paths.hpp"

#include <algorithm>
#include <array>

namespace belay::manifest {
namespace {

constexpr std::array worker_keys{"memory_mb", "env", "sandbox"};

/// `policy` runs in a worker by default: some inputs make libjq abort, or loop where it cannot be
/// interrupted, and the model chooses the inputs.
bool asks_for_worker(const json::object& fields) {
    if (!fields.contains("isolation"))
        return text_field(fields, "use") == "policy";
    return text_field(fields, "isolation") == "process";
}

std::vector<std::string> sandbox_paths(const fragment& settings, std::string_view key) {
    auto paths =
        field_or<std::vector<std::string>>(object_field(settings.fields(), "sandbox"), key);
    const origin& where = settings.origin_of(fmt::format("/sandbox/{}", key));
    for (std::string& path : paths)
        path = support::absolute_path(path, where.folder);
    return paths;
}

} // namespace

void read_containment(const fragment& settings, plugin_entry& entry) {
    const json::object& fields = settings.fields();
    entry.sha256 = text_field(fields, "sha256");
    // These keys are an error without "isolation". Isolate anyway, so that the code never runs
    // unconfined.
    const auto is_given = [&](const char* key) { return fields.contains(key); };
    if (!asks_for_worker(fields) && std::ranges::none_of(worker_keys, is_given))
        return;
    isolation& worker = entry.isolation.emplace();
    worker.memory_mb = field_or(fields, "memory_mb", worker.memory_mb);
    worker.env = field_or(fields, "env", worker.env);
    if (fields.contains("sandbox"))
        worker.sandbox = {sandbox_paths(settings, "writable"), sandbox_paths(settings, "expose"),
                          field_or(object_field(fields, "sandbox"), "network", true)};
}

void check_containment(const fragment& settings, problem_list& problems) {
    for (const char* key : worker_keys)
        if (settings.fields().contains(key) && !asks_for_worker(settings.fields()))
            problems.add(
                settings.origin_of(fmt::format("/{}", key)),
                R"(this needs "isolation": "process"; a plugin's own keys go in "config")");
}

bool may_affect_containment(std::string_view pointer) {
    constexpr std::string_view list = "/plugins/";
    const std::size_t key_start = pointer.find('/', list.size());
    if (!pointer.starts_with(list) || key_start == pointer.npos)
        return false;
    const std::string_view rest = pointer.substr(key_start + 1);
    const std::string_view key = rest.substr(0, rest.find('/'));
    return key != "config" && key != "tools" && key != "matcher" && key != "timeout_s";
}

} // namespace belay::manifest
