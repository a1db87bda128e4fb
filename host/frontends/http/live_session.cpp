#include "frontends/http/live_session.hpp"

#include "support/text/text.hpp"

namespace belay::frontends {

task<result<void>> live_session::open(store::open_session stored,
                                      runtime::session_options options) {
    id_ = stored.id;
    options.ask_person = std::bind_front(&live_session::ask_person, this);
    options.watch = std::bind_front(&live_session::on_event, this);
    auto opened =
        co_await runtime::session::open(*deployment_, std::move(stored), std::move(options));
    if (!opened)
        co_return opened.error();
    session_ = std::move(*opened);
    co_return result<void>();
}

task<void> live_session::run(run_request request, std::stop_token shutdown) {
    const async::either_stop stop(cancel_.get_token(), shutdown);
    if (request.ending)
        co_await session_->end_without_running(std::move(*request.ending));
    else
        co_await session_->run(std::move(request.prompt), stop.token(), request.postpone);
    prompt_settled_.raise();
    ended_.raise();
}

task<void> live_session::close(std::stop_token shutdown) {
    // Sync again only if needed: two syncs for every session would halve the disk's throughput.
    if (!prompt_is_synced_ || needs_final_sync_)
        last_sync_ = co_await session_->sync();
    const async::either_stop stop(cancel_.get_token(), shutdown);
    co_await session_->close(stop.token());
    session_.reset();
    deployment_.reset();
    released_.raise();
}

task<api_result<void>> live_session::acknowledge() {
    co_await prompt_settled_.wait();
    api_result<void> synced;
    if (!prompt_is_synced_)
        synced = co_await sync();
    prompt_is_synced_ = synced.has_value();
    if (synced && !has_prompt_ && text_field(ending_, "outcome") != "refusal")
        co_return problem{503, fmt::format("the run ended in `{}` before its prompt was stored",
                                           text_field(ending_, "outcome"))};
    co_return synced;
}

task<api_result<void>> live_session::answer_approval(std::string call_id, bool approved,
                                                     std::string user) {
    const auto found = approvals_.find(call_id);
    if (found == approvals_.end() || !found->second->is_open)
        co_return problem{404, fmt::format("no call {} awaits approval in this session",
                                           support::shorten(call_id, 100))};
    const std::shared_ptr<pending_approval> asked = found->second;
    needs_final_sync_ = true;
    asked->answer.given = approved ? gate::approval::answer::yes : gate::approval::answer::no;
    asked->answer.user = std::move(user);
    asked->is_open = false;
    asked->answered.raise();
    co_await asked->decided.wait();
    co_return co_await sync();
}

void live_session::cancel() {
    needs_final_sync_ = true;
    cancel_.request_stop();
}

// `flush` and `sync` keep the deployment alive too, since the session refers to it.
task<result<void>> live_session::flush() {
    const std::shared_ptr<runtime::deployment> deployed = deployment_;
    const std::shared_ptr<runtime::session> held = session_;
    if (!held)
        co_return last_sync_;
    co_return co_await held->flush();
}

task<api_result<void>> live_session::sync() {
    const std::shared_ptr<runtime::deployment> deployed = deployment_;
    result<void> synced = last_sync_;
    if (const std::shared_ptr<runtime::session> held = session_)
        synced = co_await held->sync();
    if (!synced)
        co_return problem{503, synced.error().message};
    co_return api_result<void>();
}

live_session::readers::iterator live_session::add_reader(journal::event_stream::reader read) {
    return readers_.insert(readers_.end(), std::move(read));
}

json::array live_session::approvals() const {
    json::array open;
    for (const auto& [call_id, asked] : approvals_)
        if (asked->is_open)
            open.emplace_back(asked->request);
    return open;
}

void live_session::on_event(const journal::event& event) {
    const std::string_view call_id = text_field(event.fields, "call_id");
    if (event.type == event_type::prompt) {
        has_prompt_ = true;
        prompt_settled_.raise();
    } else if (event.type == event_type::result) {
        ending_ = event.fields;
    } else if (event.type == event_type::approval_request) {
        approvals_[std::string(call_id)] = last_asked_ =
            std::make_shared<pending_approval>(event.fields);
    } else if (event.type == event_type::tool_decision) {
        if (const auto found = approvals_.find(call_id); found != approvals_.end()) {
            found->second->decided.raise();
            approvals_.erase(found);
        }
    }
    for (const journal::event_stream::reader& read : readers_)
        read(event);
}

// The gate asks straight after its `approval_request` event.
task<gate::approval> live_session::ask_person(const gate::approval_request& request,
                                              std::stop_token stop) {
    const journal::secret_mask& secrets = deployment_->policy().secrets;
    const std::shared_ptr<pending_approval> asked = last_asked_;
    asked->request["preview"] = secrets.without_credentials(request.preview);
    session_->publish_approvals(approvals());
    co_await asked->answered.wait(stop, clock::now() + approval_timeout_);
    asked->is_open = false;
    session_->publish_approvals(approvals());
    co_return asked->answer;
}

} // namespace belay::frontends
