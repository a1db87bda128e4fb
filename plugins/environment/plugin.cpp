// Tells the model where and when it works.
#include "support/fs/git_checkout.hpp"
#include "support/fs/regular_file.hpp"
#include "support/text/text.hpp"

#include <belay/plugin.hpp>

#include <array>
#include <ctime>

namespace belay::environment {
namespace {

std::string today() {
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    ::localtime_r(&now, &local);
    std::array<char, 64> text{};
    return {text.data(), std::strftime(text.data(), text.size(), "%Y-%m-%d (%A)", &local)};
}

/// Empty if HEAD holds neither a branch nor a commit: it is a stranger's file.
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

prompt_answer describe_surroundings(user_prompt_submit& event) {
    std::string facts = fmt::format("Working directory: {}\nDate: {}",
                                    support::printable_line(event.workspace().native()), today());
    if (const std::string branch = git_branch(event.workspace()); !branch.empty())
        facts += "\nGit branch: " + branch;
    if (facts == text_field(event.state(), "told"))
        return {};
    event.update_state("told", json::value(facts));
    return {.context = std::move(facts)};
}

void setup(instance& plugin) {
    plugin.on_user_prompt_submit(describe_surroundings, {.non_blocking = true});
}

} // namespace
} // namespace belay::environment

BELAY_PLUGIN(.name = "environment", .version = BELAY_VERSION,
             .description = "Tells the model the working directory, the date and the git branch.",
             .setup = belay::environment::setup)
