#include "frontends/http/live_session.hpp"

#include "journal/session_info.hpp"
#include "support/text/text.hpp"

namespace belay::frontends {

result<void> live_session::open(runtime::deployment& deployed, const std::string& resume) {
    auto opened = runtime::session::open(
        deployed, {.resume = resume,
                   .ask_person = std::bind_front(&live_session::ask_person, this),
                   .watch = std::bind_front(&live_session::on_event, this),
                   .origin = journal::server_origin});
    if (!opened)
        return opened.error();
    session_ = std::move(*opened);
    id_ = resume.empty() ? session_->id() : resume;
    return {};
}

task<void> live_session::run(std::string prompt) {
    co_await session_->run(std::move(prompt), cancel_.get_token());
    // A second sync for every session would halve what a disk can take.
    if (!prompt_is_synced_ || was_steered_)
        last_sync_ = co_await session_->sync();
    co_await session_->close(cancel_.get_token());
    session_.reset();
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

task<api_result<void>> live_session::answer_approval(std::string call_id, bool approved) {
    const auto found = approvals_.find(call_id);
    if (found == approvals_.end() || !found->second->is_open)
        co_return problem{404, fmt::format("no call {} awaits approval in this session",
                                           support::shorten(call_id, 100))};
    const std::shared_ptr<approval> asked = found->second;
    was_steered_ = true;
    asked->answer = approved ? gate::consent::given : gate::consent::denied;
    asked->is_open = false;
    asked->answered.raise();
    co_await asked->decided.wait();
    co_return co_await sync();
}

void live_session::cancel() {
    was_steered_ = true;
    cancel_.request_stop();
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
        prompt_settled_.raise();
        ended_.raise();
    } else if (event.type == event_type::approval_request) {
        last_asked_ = std::make_shared<approval>(event.fields);
        approvals_[std::string(call_id)] = last_asked_;
    } else if (event.type == event_type::tool_decision) {
        if (const auto found = approvals_.find(call_id); found != approvals_.end()) {
            found->second->decided.raise();
            approvals_.erase(found);
        }
    }
    for (const journal::event_stream::reader& read : readers_)
        read(event);
}

// The gate asks straight after the event, which has the call's id.
task<gate::consent> live_session::ask_person(const gate::approval_request& request,
                                             std::stop_token stop) {
    const std::shared_ptr<approval> asked = std::move(last_asked_);
    asked->request["input"] = request.input; // The event's may have masks.
    asked->request["preview"] = request.preview;
    co_await asked->answered.wait(stop, clock::now() + approval_timeout_);
    asked->is_open = false;
    co_return asked->answer;
}

task<api_result<void>> live_session::sync() {
    result<void> synced = last_sync_;
    if (const std::shared_ptr<runtime::session> held = session_)
        synced = co_await held->sync();
    if (!synced)
        co_return problem{503, synced.error().message};
    co_return api_result<void>();
}

} // namespace belay::frontends
