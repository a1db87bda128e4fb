#include "runtime/grouping.hpp"

#include "runtime/session.hpp"
#include "support/json/json_text.hpp"
#include "support/secrets/sha256.hpp"

namespace belay::runtime {
namespace {

/// Hashed, so that it has one size and no text of a plugin's is stored unmasked.
std::string group_key(const gate::hook& asked, std::string_view group) {
    return support::sha256_hex(fmt::format("{}\n{}", asked.name(), group));
}

} // namespace

task<result<alert_groups>> find_groups(deployment& deployed, std::string prompt,
                                       std::stop_token stop) {
    const gate::policy rules = deployed.policy();
    const std::unique_ptr<session> dry_run = session::scratch(deployed, rules);
    const std::string payload =
        support::to_json_text(json::object{{"prompt", prompt}, {"source", "triage"}});
    for (const gate::hook& asked : rules.offered.hooks(gate::hook_event::user_prompt_submit)) {
        if (!asked.listed.can_group)
            continue;
        const gate::hook_answer answer = co_await dry_run->plugins().ask(asked, payload, stop);
        if (answer.blocking_failure)
            co_return fail("{}: {}", asked.name(), *answer.blocking_failure);
        const std::string_view group = text_field(answer.fields, "group");
        if (group.empty())
            continue;
        alert_groups found{asked.name(), group_key(asked, group)};
        for (const json::value& other : array_field(answer.fields, "covers"))
            found.covered.push_back(group_key(asked, other.as_string()));
        co_return found;
    }
    co_return alert_groups();
}

} // namespace belay::runtime
