// Starts and cancels sessions, and answers their approvals. Queries are in session_queries.cpp.
#include "frontends/http/session_table.hpp"

#include "journal/session_info.hpp"
#include "journal/writer.hpp"

namespace belay::frontends {
namespace {

/// All sessions share the server's workspace, which by default is wherever it was started.
result<void> check_workspace(const manifest::manifest& deployed,
                             const std::filesystem::path& stored) {
    if (deployed.origins.contains("/workspace") || stored.empty() || stored == deployed.workspace)
        return {};
    return fail("the session began in {} and this server works in {}; start the server with "
                "--workspace to choose where its sessions continue",
                stored.native(), deployed.workspace.native());
}

} // namespace

problem problem_of(const store::session_error& error) {
    using enum store::session_error::cause;
    return {error.kind == missing ? 404 : error.kind == busy ? 409 : 503, error.message};
}

session_table::session_table(runtime::reloader& deployments, store::backend& stored,
                             std::size_t max_in_flight, clock::duration approval_timeout,
                             metrics& counted)
    : deployments_(deployments), store_(stored), max_in_flight_(max_in_flight),
      approval_timeout_(approval_timeout), metrics_(counted),
      notifier_(deployments, stored, counted), running_(deployments.current()->loop()) {
    store_.sessions().on_command(std::bind_front(&session_table::reply_to, this));
}

task<session_table::started> session_table::prompt(std::string id, run_request request) {
    if (is_draining_)
        co_return problem{503, "the server is shutting down"};
    if (!id.empty()) {
        // The last run may have its result while its observers still run. Wait for them rather than
        // reject the prompt.
        if (const auto last = find(id); last && !last->ending().empty())
            co_await last->released().wait();
        const api_result<session_summary> view = co_await describe(id);
        if (!view)
            co_return view.error();
        if (!view->is_over())
            co_return problem{409, "the session is running or queued; wait for its result, or "
                                   "cancel it"};
        id = view->id;
    }
    if (room() == 0)
        co_return problem{
            429, fmt::format("too many sessions in flight: the limit is {} (--max-sessions)",
                             max_in_flight_)};
    ++in_flight_;
    api_result<store::open_session> opened = co_await open_for_prompt(id);
    --in_flight_;
    if (!opened && opened.error().status == 503)
        deployments_.current()->log(log_level::error, "belay", opened.error().message);
    if (!opened)
        co_return opened.error();
    co_return co_await start(std::move(*opened), std::move(request));
}

task<session_table::started> session_table::start(store::open_session stored, run_request request) {
    const std::shared_ptr<runtime::deployment> deployed = deployments_.current();
    const auto session = std::make_shared<live_session>(deployed, approval_timeout_);
    session->add_reader([this](const journal::event& event) {
        if (event.stored)
            metrics_.observe(event.fields);
    });
    if (request.watch)
        session->add_reader(std::move(request.watch));
    runtime::session_options options = options_for(deployed, stored.id, request);

    ++in_flight_;
    const result<void> opened = co_await session->open(std::move(stored), std::move(options));
    if (!opened) {
        --in_flight_;
        deployed->log(log_level::error, "belay", opened.error().message);
        co_return problem{503, opened.error().message};
    }
    live_[session->id()] = session;
    running_.spawn(run(session, std::move(request)));
    store_.changes().signal(session->id());
    co_return session;
}

std::shared_ptr<live_session> session_table::find(std::string_view id) const {
    const auto found = live_.find(id);
    return found == live_.end() ? nullptr : found->second;
}

task<api_result<void>> session_table::cancel(std::string id) {
    json::object command{{"action", "cancel"}, {"session_id", id}};
    co_return co_await send_command(std::move(command));
}

task<api_result<void>> session_table::answer_approval(std::string id, std::string call_id,
                                                      bool approved, std::string user) {
    json::object command{{"action", approved ? "allow" : "deny"},
                         {"session_id", id},
                         {"call_id", call_id},
                         {"user", user}};
    co_return co_await send_command(std::move(command));
}

// A session frees its slot when it has a result, but stays in `live_` until its observers finish.
// The second limit bounds how many of those can accumulate.
std::size_t session_table::room() const {
    if (is_draining_ || in_flight_ >= max_in_flight_ || live_.size() >= 2 * max_in_flight_)
        return 0;
    return max_in_flight_ - in_flight_;
}

task<void> session_table::drain(clock::time_point deadline, std::stop_token stop) {
    is_draining_ = true;
    co_await running_.join(stop, deadline);
    shutdown_.request_stop();
    store_.stop_retrying();
    co_await running_.join();
    co_await notifier_.drain(deadline, stop);
}

task<api_result<store::open_session>> session_table::open_for_prompt(std::string id) {
    store::session_store& sessions = store_.sessions();
    store::session_result<store::open_session> opened;
    if (id.empty()) {
        const std::string new_id = journal::new_session_id();
        opened = co_await sessions.create(new_id);
    } else {
        // Another server lets go of a session a moment after its result.
        store::change_watcher changes(store_.changes(), id);
        auto status = co_await sessions.status(id);
        if (!status)
            co_return problem_of(status.error());
        if (status->has_writer)
            co_await changes.wait(shutdown());
        if (const auto usable =
                check_workspace(deployments_.current()->manifest(), status->workspace);
            !usable)
            co_return problem{409, usable.error().message};
        opened = co_await sessions.reopen(id);
    }
    if (!opened)
        co_return problem_of(opened.error());
    co_return std::move(*opened);
}

runtime::session_options
session_table::options_for(const std::shared_ptr<runtime::deployment>& deployed,
                           const std::string& id, const run_request& request) {
    runtime::session_options options{.origin = journal::server_origin,
                                     .prompted_by = request.user,
                                     .why_no_model = request.why_no_model};
    options.on_late_hook_failure = [this](const gate::hook& observer) {
        metrics_.add(metric::hook_failures);
        if (gate::is_result_observer(observer)) // The outbox failed, so there is no other attempt.
            metrics_.add(metric::notifications_lost);
    };
    std::vector<std::string> names;
    for (const gate::hook& observer : deployed->policy().offered.hooks(gate::hook_event::on_event))
        if (gate::is_result_observer(observer))
            names.push_back(observer.name());
    if (!names.empty())
        options.before_result = std::bind_front(&notifier::add, &notifier_, deployed, names, id);
    return options;
}

task<void> session_table::run(std::shared_ptr<live_session> session, run_request request) {
    co_await async::yield();
    co_await session->run(std::move(request), shutdown());
    --in_flight_;
    notifier_.send(session->id());
    store_.changes().signal(store::queue_topic);
    co_await session->close(shutdown());
    if (find(session->id()) == session)
        live_.erase(session->id());
    store_.changes().signal(session->id());
}

task<api_result<void>> session_table::send_command(json::object command) {
    const std::string id(text_field(command, "session_id"));
    if (find(id))
        co_return co_await run_command(std::move(command));
    const auto reply = co_await store_.sessions().forward(id, std::move(command));
    if (!reply)
        co_return problem_of(reply.error());
    if (reply->contains("error"))
        co_return problem{field_or<int>(*reply, "status"), field_or<std::string>(*reply, "error")};
    co_return api_result<void>();
}

task<api_result<void>> session_table::run_command(json::object command) {
    const std::shared_ptr<live_session> session = find(text_field(command, "session_id"));
    if (!session || session->ended().raised())
        co_return problem{404, "the session is not running"};
    const std::string_view action = text_field(command, "action");
    if (action != "cancel") {
        const std::string call_id(text_field(command, "call_id"));
        const std::string user(text_field(command, "user"));
        co_return co_await session->answer_approval(call_id, action == "allow", user);
    }
    session->cancel();
    co_await session->released().wait();
    co_return co_await session->sync();
}

task<json::object> session_table::reply_to(json::object command) {
    const api_result<void> done = co_await run_command(std::move(command));
    if (done)
        co_return json::object();
    co_return json::object{{"status", done.error().status}, {"error", done.error().message}};
}

} // namespace belay::frontends
