// Tells the model where and when it works, and the project's instructions.
#include "instructions.hpp"

#include "support/fs/git_checkout.hpp"
#include "support/fs/regular_file.hpp"
#include "support/text/text.hpp"

#include <belay/plugin.hpp>

#include <array>
#include <ctime>

namespace belay::environment {
namespace {

constexpr auto config_schema = R"({"type": "object", "properties": {
  "instructions": {"type": "array", "items": {"type": "string", "pattern": "^[^/]+$"},
                   "description": "Names of instruction files, such as AGENTS.md, best first."}}})";

std::string today() {
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    ::localtime_r(&now, &local);
    std::array<char, 64> text{};
    return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%d (%A)", &local)};
}

/// Empty if HEAD holds neither a branch nor a commit: the file is untrusted.
std::string describe_head(std::string_view head) {
    constexpr std::string_view branch_prefix = "ref: refs/heads/";
    constexpr std::string_view kept_in_reftable = "ref: refs/heads/.invalid";
    if (head.starts_with(branch_prefix) && head != kept_in_reftable &&
        head.find_first_of(" \n", branch_prefix.size()) == std::string_view::npos)
        return support::printable_line(head.substr(branch_prefix.size()));
    if (head.size() >= 40 && head.find_first_not_of("0123456789abcdef") == std::string_view::npos)
        return fmt::format("none (detached HEAD at {})", head.substr(0, 12));
    return {};
}

std::string git_branch(const std::filesystem::path& workspace) {
    constexpr std::size_t max_head_bytes = 512;
    const auto checkout = support::find_git_checkout(workspace);
    if (!checkout)
        return {};
    const auto head = support::read_regular_file(checkout->own_folder / "HEAD", max_head_bytes);
    return head ? describe_head(support::trim(*head)) : "";
}

std::string describe_environment(const std::filesystem::path& workspace) {
    std::string facts = fmt::format("Working directory: {}\nDate: {}",
                                    support::printable_line(workspace.native()), today());
    if (const std::string branch = git_branch(workspace); !branch.empty())
        facts += "\nGit branch: " + branch;
    return facts;
}

/// Stores the text under this key in the session's state, and returns whether it changed.
bool store_if_changed(user_prompt_submit& event, std::string_view key, const std::string& text) {
    if (text == text_field(event.state(), key))
        return false;
    event.update_state(key, json::value(text));
    return true;
}

std::string digest_of(const std::string& text) {
    return text.empty() ? "" : fmt::format("{:016x}", std::hash<std::string>()(text));
}

prompt_answer context_changes(user_prompt_submit& event, const instruction_options& options) {
    const instructions project = read_instructions(event.workspace(), options);
    const std::string facts = describe_environment(event.workspace());
    prompt_answer answer;
    if (store_if_changed(event, "problems", project.problems))
        answer.note = support::trim(project.problems);
    if (store_if_changed(event, "told", facts)) {
        answer.context = facts;
        answer.reminder = project.text + facts;
    }
    const bool had_instructions = !text_field(event.state(), "instructions").empty();
    if (store_if_changed(event, "instructions", digest_of(project.text))) {
        answer.reminder = project.text + facts;
        answer.context = *answer.reminder;
        if (had_instructions)
            answer.context.insert(0, "The project's earlier instructions no longer apply.\n\n");
    }
    return answer;
}

void setup(instance& plugin) {
    const instruction_options options{
        field_or<std::vector<std::string>>(plugin.config(), "instructions"),
        plugin.private_paths()};
    plugin.on_user_prompt_submit(
        [options](user_prompt_submit& event) { return context_changes(event, options); },
        {.non_blocking = true});
}

} // namespace
} // namespace belay::environment

BELAY_PLUGIN(.name = "environment", .version = BELAY_VERSION,
             .description = "Tells the model its directory, date, git branch and instructions.",
             .config_schema = belay::environment::config_schema, .setup = belay::environment::setup)
