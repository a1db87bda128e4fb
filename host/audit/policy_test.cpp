#include "audit/policy_test.hpp"

#include "manifest/source.hpp"
#include "runtime/session.hpp"
#include "support/fs/file.hpp"

#include <fmt/format.h>

namespace belay::audit {
namespace {

constexpr std::size_t max_test_file_bytes = std::size_t{16} << 20;

const schema::validator& test_file_schema() {
    static const schema::validator compiled = *schema::validator::compile(json::parse(
#include "policy_test.schema.json.inc"
        ));
    return compiled;
}

/// Empty if the decision is the expected one.
std::string mismatch(const json::object& expected, const gate::judged_call& judged) {
    const gate::ruling& ruled = judged.ruling;
    const std::string got =
        fmt::format("got {}, by {}: {}", name_of(ruled.decision), ruled.by, ruled.reason);
    if (judged.any_hook_failed)
        return "a hook failed; " + got;
    if (const std::string_view wanted = text_field(expected, "expect");
        wanted != name_of(ruled.decision))
        return fmt::format("expected {}, but {}", wanted, got);
    if (expected.contains("by") && text_field(expected, "by") != ruled.by)
        return fmt::format("expected a decision by {}, but {}", text_field(expected, "by"), got);
    if (const std::string_view part = text_field(expected, "reason");
        ruled.reason.find(part) == std::string::npos)
        return fmt::format(R"(expected a reason with "{}", but {})", part, got);
    return {};
}

/// Empty if the call passed.
task<std::string> check_call(gate::tool_gate& gate, const json::object& expected, std::string id,
                             std::stop_token stop) {
    const model::tool_call proposed{std::move(id), std::string(text_field(expected, "tool")),
                                    object_field(expected, "input")};
    const result<gate::judged_call> judged = co_await gate.judge(proposed, stop);
    if (!judged)
        co_return judged.error().message;
    if (judged->ruling.decision <= decision::ask) { // PostToolUse hooks may update their state.
        const model::tool_call rewritten{proposed.id, proposed.name, judged->call.input.fields};
        const gate::tool_output output{std::string(text_field(expected, "result"))};
        static_cast<void>(co_await gate.review(rewritten, output, stop));
    }
    co_return mismatch(expected, *judged);
}

task<std::vector<std::string>> check_calls(gate::tool_gate& gate, const policy_test& test,
                                           std::stop_token stop) {
    std::vector<std::string> failures;
    std::size_t calls_made = 0;
    for (const auto& [place, fields] : test.calls) {
        const int repeat = field_or(fields, "repeat", 1);
        for (int round = 1; round <= repeat && !stop.stop_requested(); ++round) {
            const std::string id = fmt::format("call_{}", ++calls_made);
            const std::string problem = co_await check_call(gate, fields, id, stop);
            if (problem.empty())
                continue;
            const std::string which = repeat > 1 ? fmt::format(" ({} of {})", round, repeat) : "";
            failures.push_back(
                fmt::format("{}: {}{}: {}", place, text_field(fields, "tool"), which, problem));
            break;
        }
    }
    co_return failures;
}

} // namespace

result<std::vector<policy_test>> read_policy_tests(const std::filesystem::path& file) {
    const auto bytes = support::read_file(file, max_test_file_bytes);
    if (!bytes)
        return bytes.error();
    std::vector<std::string> mistakes;
    manifest::problem_list problems(mistakes);
    const std::optional<manifest::fragment> source = manifest::parse_source(*bytes, file, problems);
    if (source)
        for (const schema::violation& found : test_file_schema().validate(source->value))
            problems.add(source->origin_of(found.pointer), found.message);
    if (!source || !mistakes.empty())
        return fail("{}", fmt::join(mistakes, "\n"));

    std::vector<policy_test> tests;
    for (const json::value& item : array_field(source->fields(), "tests")) {
        const json::object& fields = item.as_object();
        policy_test test{file.native(), field_or<std::string>(fields, "name"),
                         object_field(fields, "state")};
        for (const json::value& call : array_field(fields, "calls")) {
            const auto pointer = fmt::format("/tests/{}/calls/{}", tests.size(), test.calls.size());
            test.calls.push_back({source->origin_of(pointer).place, call.as_object()});
        }
        tests.push_back(std::move(test));
    }
    return tests;
}

task<std::vector<std::string>> run_policy_test(runtime::deployment& deployed,
                                               const gate::policy& rules, const policy_test& test,
                                               std::stop_token stop) {
    const manifest::manifest& described = deployed.manifest();
    const auto dry_run = runtime::session::scratch(deployed, rules);
    for (const auto& state : test.state) {
        const std::string name(state.key());
        if (std::ranges::count(described.plugins, name, &manifest::plugin_entry::name) == 0)
            co_return std::vector{fmt::format(R"("state": the manifest has no plugin "{}")", name)};
        dry_run->events().emit(event_type::state, {{"plugin", name}, {"patch", state.value()}});
    }

    std::vector<std::string> failures = co_await check_calls(dry_run->tool_gate(), test, stop);
    for (std::string& line : failures)
        line = deployed.policy().secrets.masked(std::move(line));
    co_return failures;
}

} // namespace belay::audit
