#include "runtime/grouping.hpp"

#include "runtime/session.hpp"
#include "support/json/json_text.hpp"
#include "support/secrets/sha256.hpp"

namespace belay::runtime {

task<std::optional<std::string>> find_group(deployment& deployed, std::string prompt,
                                            std::stop_token stop) {
    const gate::policy rules = deployed.policy();
    const std::unique_ptr<session> dry_run = session::scratch(deployed, rules);
    const std::string payload =
        support::to_json_text(json::object{{"prompt", prompt}, {"source", "triage"}});
    std::optional<std::string> no_group = std::string();
    for (const gate::hook& asked : rules.offered.hooks(gate::hook_event::user_prompt_submit)) {
        if (!asked.listed.can_group)
            continue;
        const gate::hook_answer answer = co_await dry_run->plugins().ask(asked, payload, stop);
        if (answer.failed)
            no_group.reset();
        // Hashed, so that it has one size and no text of a plugin's is stored unmasked.
        if (const std::string_view group = text_field(answer.fields, "group"); !group.empty())
            co_return support::sha256_hex(fmt::format("{}\n{}", asked.name(), group));
    }
    co_return no_group;
}

} // namespace belay::runtime
