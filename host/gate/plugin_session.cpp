#include "gate/plugin_session.hpp"

#include "gate/state_patch.hpp"
#include "journal/writer.hpp"
#include "support/json/json_text.hpp"

#include <unistd.h>

namespace belay::gate {

plugin_session::plugin_session(journal::event_stream& events, std::filesystem::path workspace,
                               std::filesystem::path folder, bool dry_run)
    : events_(events), workspace_(std::move(workspace)), folder_(std::move(folder)),
      dry_run_(dry_run) {}

plugin_session::~plugin_session() {
    for (const auto& [name, part] : parts_)
        if (part.has_folder)
            ::rmdir((folder_ / name).c_str());
    ::rmdir(folder_.c_str());
}

void plugin_session::apply(const json::object& event) {
    if (journal::type_of(event) == event_type::session_start) {
        journal_ = text_field(event, "journal");
        prompted_by_ = text_field(event, "prompted_by");
    }
    if (journal::type_of(event) != event_type::state)
        return;
    plugin_part& part = parts_[std::string(text_field(event, "plugin"))];
    support::merge_patch(part.state, object_field(event, "patch"));
    part.description.clear();
    if (part.calls_running > 0)
        part.recent_patches.push_back(object_field(event, "patch"));
}

std::string_view plugin_session::describe_to(const plugin::instance& owner) {
    plugin_part& part = parts_[owner.name()];
    if (part.description.empty()) {
        const std::filesystem::path directory = folder_ / owner.name();
        // Removing a folder can stall the loop for a millisecond, so none is made for a plugin
        // that makes its own. A plugin that needs a missing folder reports that itself.
        part.has_folder = part.has_folder || owner.description().makes_directory ||
                          journal::make_private_folder(directory).has_value();
        part.description = support::to_json_text(json::object{{"session_id", events_.session_id()},
                                                              {"entry", owner.name()},
                                                              {"workspace", workspace_.native()},
                                                              {"directory", directory.native()},
                                                              {"journal", journal_},
                                                              {"dry_run", dry_run_}});
        // Appended as text, since copying a large state into the object costs more than writing it.
        part.description.pop_back();
        part.description.append(R"(,"state":)").append(support::to_json_text(part.state)) += '}';
    }
    return part.description;
}

state_use plugin_session::use_of_state(const plugin::instance& owner,
                                       const plugin::entry_point& called) const {
    const auto part = parts_.find(owner.name());
    if (part == parts_.end())
        return state_use::unknown;
    const auto use = part->second.uses.find({called.kind, called.name});
    return use == part->second.uses.end() ? state_use::unknown : use->second;
}

task<plugin::call_result> plugin_session::call(plugin::instance& owner,
                                               const plugin::entry_point& called,
                                               std::string_view payload, std::stop_token stop,
                                               plugin::progress_reader on_progress) {
    plugin_part& part = parts_[owner.name()];
    // Hooks are quick, so they also take the lock until they are known not to update the state.
    const auto needs_lock = [&] {
        const state_use use = use_of_state(owner, called);
        return use == state_use::updates ||
               (use == state_use::unknown && called.kind == BELAY_CALL_HOOK);
    };
    while (part.is_locked && needs_lock() && !stop.stop_requested()) {
        part.unlocked.lower();
        co_await part.unlocked.wait(stop);
    }
    const bool locks = !part.is_locked && needs_lock();
    part.is_locked = part.is_locked || locks;
    ++part.calls_running;
    plugin::call_result answer =
        co_await call_and_commit(owner, called, payload, stop, std::move(on_progress));
    if (--part.calls_running == 0)
        part.recent_patches.clear();
    if (locks) {
        part.is_locked = false;
        part.unlocked.raise();
    }
    co_return answer;
}

task<plugin::call_result> plugin_session::call_and_commit(plugin::instance& owner,
                                                          const plugin::entry_point& called,
                                                          std::string_view payload,
                                                          std::stop_token stop,
                                                          plugin::progress_reader on_progress) {
    plugin_part& part = parts_[owner.name()];
    const std::size_t patches_seen = part.recent_patches.size();
    const plugin::request texts{describe_to(owner), payload, std::move(on_progress)};
    plugin::call_result answer = co_await owner.call(called, texts, stop);
    if (!answer)
        co_return answer;
    if (called.kind == BELAY_CALL_HOOK)
        events_.secrets().mask_hook_answer(*answer, payload);

    const json::object& patch = object_field(*answer, "state");
    state_use& use = part.uses[{called.kind, called.name}];
    use = std::max(use, sets_only_flags(patch) ? state_use::none : state_use::updates);
    for (const json::object& missed : std::span(part.recent_patches).subspan(patches_seen))
        if (patches_conflict(missed, patch))
            co_return plugin::call_failure{
                "a parallel call changed the same part of the plugin's state first, so this "
                "call's change and result were dropped. Call it again"};

    // Stored before the state, which may record that this context was given.
    if (const std::string_view text = text_field(*answer, "context"); !text.empty() && !dry_run_)
        events_.emit(event_type::context_held, {{"by", owner.name()}, {"text", text}});
    if (answer->contains("reminder"))
        record_reminder(owner, text_field(*answer, "reminder"));
    if (!object_field(*answer, "state").empty())
        events_.emit(event_type::state,
                     {{"plugin", owner.name()},
                      {called.kind == BELAY_CALL_HOOK ? "hook" : "base_tool", called.name},
                      {"patch", answer->at("state")}});
    co_return answer;
}

// A reminder reaches the model without passing the hooks that mask a result.
void plugin_session::record_reminder(const plugin::instance& owner, std::string_view text) {
    const journal::secret_mask& secrets = events_.secrets();
    const std::string masked = secrets.without_credentials(secrets.masked(std::string(text)));
    events_.emit(event_type::reminder, {{"by", owner.name()}, {"text", masked}});
}

task<hook_answer> plugin_session::ask(const hook& asked, std::string_view payload,
                                      std::stop_token stop) {
    plugin::call_result answer = co_await call(*asked.owner, asked.listed.entry, payload, stop);
    if (!answer && stop.stop_requested()) // Blocks even with "on_failure": "ignore".
        co_return hook_answer{{}, true, "the run was stopped before its hook had answered"};
    if (!answer)
        co_return hook_failed(asked, events_.secrets().without_credentials(
                                         events_.secrets().masked(answer.error().message)));
    if (const std::string_view note = text_field(*answer, "note"); !note.empty())
        events_.emit(event_type::note, {{"plugin", asked.name()}, {"text", note}});
    co_return hook_answer{std::move(*answer)};
}

hook_answer plugin_session::hook_failed(const hook& failed, std::string_view why) {
    const std::string& event = failed.listed.entry.name;
    events_.emit(event_type::hook_failed, {{"plugin", failed.name()},
                                           {"hook", event},
                                           {"reason", why},
                                           {"ignored", failed.ignore_failure}});
    if (failed.ignore_failure)
        return {.failed = true};
    return {{}, true, fmt::format("its {} hook failed: {}", event, why)};
}

void plugin_session::add_context(const added_context& context) {
    events_.emit(event_type::context, {{"by", context.by}, {"text", context.text}});
}

std::optional<refusal> refusal_in(const json::object& answer, const hook& asked,
                                  std::string_view tool) {
    if (text_field(answer, "decision") != "refuse")
        return std::nullopt;
    return refusal{std::string(tool), asked.name(),
                   field_or<std::string>(answer, "reason", "it gave no reason")};
}

void collect_context(std::vector<added_context>& contexts, const json::object& answer,
                     const hook& asked) {
    if (const std::string_view text = text_field(answer, "context"); !text.empty())
        contexts.push_back({asked.name(), std::string(text)});
}

} // namespace belay::gate
