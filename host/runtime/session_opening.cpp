// Creates and resumes sessions. session.cpp runs them.
#include "async/time_slice.hpp"
#include "journal/locations.hpp"
#include "journal/reader.hpp"
#include "runtime/session.hpp"
#include "runtime/session_recovery.hpp"
#include "runtime/session_start.hpp"
#include "store/files/session_files.hpp"

namespace belay::runtime {
namespace {

journal::chain_end end_of(const std::vector<json::object>& stored) {
    return stored.empty() ? journal::chain_end() : journal::chain_end::after(stored.back());
}

result<store::open_session> open_in_state_folder(const deployment& deployed,
                                                 const session_options& options) {
    if (options.dry_run)
        return store::open_session{journal::new_session_id()};
    if (options.resume.empty())
        return store::files::create_session(deployed.state_folder(), journal::new_session_id());
    const result<std::filesystem::path> file = journal::find_journal(options.resume);
    return file ? store::files::reopen_session(*file) : file.error();
}

failure cannot_load(std::string_view id, const std::exception& error) {
    return fail("cannot load session {}: {}", id, error.what());
}

} // namespace

result<std::unique_ptr<session>> session::open(deployment& deployed, session_options options) {
    result<store::open_session> stored = open_in_state_folder(deployed, options);
    if (!stored)
        return stored.error();
    std::unique_ptr<session> opened = for_agent(deployed, *stored, options);
    try {
        for (const json::object& event : stored->stored.events)
            opened->remember(event);
    } catch (const std::exception& error) {
        return cannot_load(stored->id, error);
    }
    opened->begin(stored->stored, options);
    return opened;
}

task<result<std::unique_ptr<session>>>
session::open(deployment& deployed, store::open_session stored, session_options options) {
    std::unique_ptr<session> opened = for_agent(deployed, stored, options);
    std::vector<json::object>& events = stored.stored.events;
    async::time_slice slice;
    std::optional<failure> broken;
    try {
        for (const json::object& event : events) {
            opened->remember(event);
            co_await slice.yield_if_used_up();
        }
        opened->begin(stored.stored, options);
    } catch (const std::exception& error) {
        broken = cannot_load(stored.id, error);
    }
    if (broken) {
        co_await opened->close(std::stop_token());
        co_return *broken;
    }
    for (; !events.empty(); events.pop_back())
        co_await slice.yield_if_used_up();
    co_return opened;
}

std::unique_ptr<session> session::for_agent(deployment& deployed, store::open_session& stored,
                                            session_options& options) {
    return std::unique_ptr<session>(new session(deployed, deployed.policy(), mode::agent, stored,
                                                end_of(stored.stored.events), options));
}

std::unique_ptr<session> session::attach(deployment& deployed, const gate::policy& rules,
                                         store::open_session stored, journal::chain_end after) {
    session_options options;
    std::unique_ptr<session> attached(
        new session(deployed, rules, mode::attached, stored, std::move(after), options));
    attached->stop_recording_hook_failures();
    return attached;
}

std::unique_ptr<session> session::scratch(deployment& deployed, const gate::policy& rules) {
    store::open_session unstored{journal::new_session_id()};
    session_options options{.dry_run = true};
    return std::unique_ptr<session>(
        new session(deployed, rules, mode::scratch, unstored, {}, options));
}

session::session(deployment& deployed, const gate::policy& rules, mode kind,
                 store::open_session& stored, journal::chain_end after, session_options& options)
    : deployment_(deployed), mode_(kind), journal_(std::move(stored.writer)),
      events_(stored.id, rules.secrets, std::move(after)),
      plugins_(events_, deployed.manifest().workspace,
               journal::session_folder(deployed.state_folder(), stored.id), options.dry_run),
      gate_(rules, plugins_, std::move(options.ask_person),
            [this] { return sync_before_effect(); }),
      observers_(rules.offered, plugins_, deployed.loop()), history_(deployed.prefix()),
      takes_prose_(options.takes_prose), uses_models_(options.why_no_model.empty()),
      on_late_hook_failure_(std::move(options.on_late_hook_failure)),
      before_result_(std::move(options.before_result)) {
    if (journal_)
        journal_->on_failure = std::bind_front(&session::on_journal_failure, this);
    events_.subscribe([this](const journal::event& event) {
        if (event.stored)
            record(event);
    });
}

session::~session() {
    std::error_code ignored;
    if (mode_ == mode::scratch)
        std::filesystem::remove_all(journal::session_folder(deployment_.state_folder(), id()),
                                    ignored);
}

void session::begin(const journal::contents& stored, session_options& options) {
    events_.subscribe(std::move(options.watch));
    json::object start = describe_start(deployment_, journal_ ? journal_->file() : "",
                                        !stored.events.empty(), gate_.offered().tool_names());
    if (!options.origin.empty())
        start["origin"] = options.origin;
    if (!options.prompted_by.empty())
        start["prompted_by"] = options.prompted_by;
    events_.emit(event_type::session_start, std::move(start));
    if (!options.resume.empty() || !stored.events.empty())
        recover(stored);
    if (!uses_models_)
        note(options.why_no_model);
}

void session::recover(const journal::contents& stored) {
    const recovery_state left(stored);
    if (!stored.damage.empty())
        note(fmt::format("the journal is damaged, and the history with it: {}",
                         stored.damage.front().message));
    for (const std::string& change : left.changes_in(deployment_))
        note(change);
    if (left.has_prompt())
        prompt_source_ = "resumed";
    else
        note("this session has no stored prompt, so the model does not know of an earlier task");

    for (const recovery_state::open_call& call : left.calls()) {
        if (call.awaits_approval)
            events_.emit(event_type::approval_voided, {{"call_id", call.id}, {"tool", call.tool}});
        gate_.report({call.id, call.tool}, call.end);
    }
    for (const gate::added_context& context : left.contexts())
        plugins_.add_context(context);
}

} // namespace belay::runtime
