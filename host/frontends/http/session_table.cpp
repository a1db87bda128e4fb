#include "frontends/http/session_table.hpp"

#include "async/blocking.hpp"
#include "journal/reader.hpp"
#include "journal/session_info.hpp"

namespace belay::frontends {
namespace {

/// Newest first.
result<std::vector<std::string>> ids_before(const session_owner& owner, const std::string& before,
                                            std::size_t limit) {
    const auto files = journal::list_journals();
    if (!files)
        return files.error();
    std::vector<std::string> ids;
    for (auto file = files->rbegin(); file != files->rend() && ids.size() < limit; ++file)
        if (std::string id = file->stem();
            is_session_id(id) && (before.empty() || id < before) && owner.is_server(*file))
            ids.push_back(std::move(id));
    return ids;
}

/// All sessions share the server's workspace, which by default is wherever it was started.
result<void> check_workspace(const manifest::manifest& deployed,
                             const std::filesystem::path& file) {
    if (deployed.origins.contains("/workspace"))
        return {};
    const std::filesystem::path stored = text_field(journal::read_first_start(file), "workspace");
    if (stored.empty() || stored == deployed.workspace)
        return {};
    return fail("the session began in {} and this server works in {}; start the server with "
                "--workspace to say where its sessions go on",
                stored.native(), deployed.workspace.native());
}

json::object description(std::string_view id, std::string_view state, json::object ending = {},
                         json::array approvals = {}) {
    json::object fields{{"id", id}, {"state", state}, {"result", nullptr}};
    if (!ending.empty())
        fields["result"] = std::move(ending);
    fields["approvals"] = std::move(approvals);
    return fields;
}

} // namespace

session_table::session_table(runtime::deployment& deployed, std::size_t max_in_flight,
                             clock::duration approval_timeout, metrics& counted)
    : deployment_(deployed), max_in_flight_(max_in_flight), approval_timeout_(approval_timeout),
      metrics_(counted), owner_(deployed.state_folder()), running_(deployed.loop()) {}

api_result<std::shared_ptr<live_session>> session_table::start(std::string prompt,
                                                               const std::string& id) {
    if (is_draining_)
        return problem{503, "the server is shutting down"};
    if (!id.empty()) {
        const auto stored = open_stored(id);
        if (!stored)
            return stored.error();
        if (live_.contains(id) || stored->is_being_written())
            return problem{409, "the session is running; wait for its result, or cancel it"};
        if (const result<void> usable = check_workspace(deployment_.manifest(), stored->path());
            !usable)
            return problem{409, usable.error().message};
    }
    // One that has its result makes room at once, but slow observers must not pile them up.
    if (in_flight_ >= max_in_flight_ || live_.size() >= 2 * max_in_flight_)
        return problem{429, fmt::format("the most sessions ({}) are in flight (--max-sessions)",
                                        max_in_flight_)};

    const auto session = std::make_shared<live_session>(approval_timeout_);
    session->add_reader([this](const journal::event& event) {
        if (event.stored)
            metrics_.observe(event.fields);
        if (event.type == event_type::result)
            --in_flight_;
    });
    if (const result<void> opened = session->open(deployment_, id); !opened) {
        deployment_.log(log_level::error, "belay", opened.error().message);
        return problem{503, opened.error().message};
    }
    ++in_flight_;
    live_.emplace(session->id(), session);
    running_.spawn(run(session, std::move(prompt)));
    return session;
}

std::shared_ptr<live_session> session_table::find(std::string_view id) const {
    const auto found = live_.find(id);
    return found == live_.end() ? nullptr : found->second;
}

api_result<stored_session> session_table::open_stored(std::string_view id) const {
    return stored_session::open(deployment_.state_folder(), id, owner_);
}

api_result<json::object> session_table::describe(std::string_view id) const {
    if (const auto session = find(id)) {
        if (session->ended().raised())
            return description(id, "idle", session->ending());
        const json::array approvals = session->approvals();
        return description(id, approvals.empty() ? "running" : "awaiting_approval", {}, approvals);
    }
    const auto stored = open_stored(id);
    if (!stored)
        return stored.error();
    json::object last = stored->last_event();
    if (journal::type_of(last) == event_type::result)
        return description(id, "idle", std::move(last));
    return description(id, stored->is_being_written() ? "running" : "interrupted");
}

task<api_result<json::object>> session_table::list(std::string before, std::size_t limit) const {
    const auto found = std::make_shared<result<std::vector<std::string>>>();
    const std::function<void()> look = [this, found, before, limit] {
        *found = ids_before(owner_, before, limit + 1);
    };
    co_await async::run_blocking(look);
    if (!*found)
        co_return problem{503, found->error().message};

    std::vector<std::string>& ids = **found;
    json::object page;
    page["next"] = nullptr;
    if (ids.size() > limit) {
        ids.pop_back();
        page["next"] = ids.back();
    }
    json::array sessions;
    for (const std::string& id : ids) {
        co_await async::yield();
        auto described = describe(id);
        if (!described) // It has been pruned since.
            continue;
        json::object ending = object_field(*described, "result");
        described->erase("result");
        described->erase("approvals");
        for (const std::string_view key : {"outcome", "cost_usd"})
            (*described)[key] = ending[key];
        sessions.emplace_back(std::move(*described));
    }
    page["sessions"] = std::move(sessions);
    co_return page;
}

std::size_t session_table::approvals_pending() const {
    std::size_t count = 0;
    for (const auto& [id, session] : live_)
        count += session->approvals().size();
    return count;
}

task<void> session_table::drain(clock::time_point deadline, std::stop_token stop) {
    is_draining_ = true;
    co_await running_.join(stop, deadline);
    has_cut_off_ = true;
    for (const auto& [id, session] : live_)
        session->cancel();
    co_await running_.join();
}

task<void> session_table::run(std::shared_ptr<live_session> session, std::string prompt) {
    co_await async::yield();
    co_await session->run(std::move(prompt));
    live_.erase(session->id());
}

} // namespace belay::frontends
