#include "tests/support/probe_site.hpp"

#include <fmt/format.h>

namespace belay::test {
namespace {

std::string read_if_there(const std::filesystem::path& file) {
    return std::filesystem::exists(file) ? read_text(file) : "";
}

} // namespace

std::string hook(std::string_view name, std::string_view event, std::string_view rules,
                 std::string_view more) {
    return fmt::format(R"({{"use": "{}", "name": "{}", "config": {{"event": "{}", "rules": [{}],
                           "record": "{}.jsonl"}}, {}}})",
                       fixture_plugin("scripted_hook"), name, event, rules, name, more);
}

std::string guard(std::string_view name, std::string_view answer, std::string_view more) {
    return hook(name, "PreToolUse", fmt::format(R"({{"answer": {}}})", answer), more);
}

void probe_site::deploy(const std::vector<std::string>& hooks, std::string_view more,
                        std::string_view probe_keys) {
    use_manifest(fmt::format(R"({{"version": 1, "plugins": [{{"use": "{}", {}}}, {}], {}}})",
                             fixture_plugin("probe"), probe_keys, fmt::join(hooks, ", "), more));
}

std::string probe_site::trace() const {
    return read_if_there(path("workspace/trace"));
}

std::vector<json::object> probe_site::received_by(std::string_view name) const {
    return program_result{.out = read_if_there(path(name).concat(".jsonl"))}.events();
}

} // namespace belay::test
