// What clients are told of sessions, wherever those run.
#include "frontends/http/session_table.hpp"

#include "support/json/fields.hpp"

namespace belay::frontends {
namespace {

session_summary running_view(std::string_view id, json::array approvals) {
    const auto state =
        approvals.empty() ? session_state::running : session_state::awaiting_approval;
    return {std::string(id), state, {}, std::move(approvals)};
}

session_summary view_of(store::session_status status) {
    if (!status.result.empty())
        return {status.id, session_state::idle, std::move(status.result)};
    if (status.has_writer)
        return running_view(status.id, std::move(status.approvals));
    return {status.id, session_state::interrupted};
}

} // namespace

json::object session_summary::to_json() const {
    constexpr std::array names{"queued", "running", "awaiting_approval", "idle", "interrupted"};
    json::object fields{
        {"id", id}, {"state", names.at(static_cast<std::size_t>(state))}, {"result", nullptr}};
    if (!result.empty())
        fields["result"] = result;
    fields["approvals"] = approvals;
    return fields;
}

task<api_result<session_summary>> session_table::describe(std::string id) {
    if (!store::is_session_id(id))
        co_return problem_of(store::session_error::missing(id));
    api_result<session_summary> view = co_await describe_stored(id);
    if (view ? view->state != session_state::interrupted : view.error().status != 404)
        co_return view;

    result<store::alert_status> alert = co_await store_.alerts().status(id);
    if (alert && !alert->shared_with.empty()) {
        id = alert->shared_with;
        alert = co_await store_.alerts().status(id);
    }
    if (!alert)
        co_return problem{503, alert.error().message};
    // Read again, since the alert may have been diagnosed since the first read.
    view = co_await describe_stored(id);
    if (alert->is_pending &&
        (view ? view->state == session_state::interrupted : view.error().status == 404))
        co_return session_summary{id, session_state::queued};
    co_return view;
}

task<api_result<json::object>> session_table::list(std::string before, std::size_t limit) {
    auto found = co_await store_.sessions().list(before, limit + 1);
    if (!found)
        co_return problem{503, found.error().message};
    json::object page{{"next", nullptr}};
    if (found->size() > limit) {
        found->pop_back();
        page["next"] = found->back().id;
    }
    json::array sessions;
    for (store::session_status& status : *found) {
        std::optional<session_summary> view = view_of_live(status.id);
        if (!view)
            view = view_of(std::move(status));
        if (view->state == session_state::interrupted) {
            const auto alert = co_await store_.alerts().status(view->id);
            if (alert && alert->is_pending)
                view->state = session_state::queued;
        }
        const json::value ending = std::exchange(view->result, {});
        sessions.emplace_back(json::object{{"id", view->id},
                                           {"state", view->to_json().at("state")},
                                           {"outcome", value_at(ending, "outcome")},
                                           {"cost_usd", value_at(ending, "cost_usd")}});
    }
    page["sessions"] = std::move(sessions);
    co_return page;
}

task<api_result<json::array>> session_table::approvals() {
    result<json::array> published = co_await store_.sessions().approvals();
    if (!published)
        co_return problem{503, published.error().message};
    json::array all;
    for (json::value& waiting : *published)
        if (!find(text_field(waiting.as_object(), "session_id")))
            all.push_back(std::move(waiting));
    for (const auto& [id, session] : live_)
        for (json::value& waiting : session->approvals())
            all.push_back(std::move(waiting));
    std::ranges::sort(all, {}, [](const json::value& waiting) {
        return text_field(waiting.get_object(), "time");
    });
    co_return all;
}

std::size_t session_table::approvals_pending() const {
    std::size_t count = 0;
    for (const auto& [id, session] : live_)
        count += session->approvals().size();
    return count;
}

std::optional<session_summary> session_table::view_of_live(std::string_view id) const {
    const std::shared_ptr<live_session> session = find(id);
    if (session && !session->ended().raised())
        return running_view(id, session->approvals());
    return std::nullopt;
}

task<api_result<session_summary>> session_table::describe_stored(std::string id) {
    if (std::optional<session_summary> view = view_of_live(id))
        co_return std::move(*view);
    auto status = co_await store_.sessions().status(id);
    if (!status)
        co_return problem_of(status.error());
    co_return view_of(std::move(*status));
}

} // namespace belay::frontends
