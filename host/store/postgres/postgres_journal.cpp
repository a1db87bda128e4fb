#include "store/postgres/postgres_journal.hpp"

#include "store/session_store.hpp"

namespace belay::store::postgres {
namespace {

constexpr const char* select_journals = R"(
    SELECT id, belay_is_held(lease_until), extract(epoch FROM now() - written)
    FROM belay_sessions WHERE $1 IN ('', id) ORDER BY id)";

constexpr const char* select_journal_lines =
    "SELECT line FROM belay_events WHERE session_id = $1 ORDER BY number";

constexpr const char* delete_journal =
    "DELETE FROM belay_sessions WHERE id = $1 AND NOT belay_is_held(lease_until) RETURNING id";

class postgres_journal final : public stored_journal {
public:
    postgres_journal(std::shared_ptr<connection> link, const address& where, const row& columns)
        : stored_journal(columns[0], fmt::format("{}#{}", where.name, columns[0])),
          link_(std::move(link)), has_writer_(columns[1] == "t"), age_(number_in(columns[2])) {}

    result<journal::contents> examine() const override {
        const result<rows> lines = link_->run(select_journal_lines, parameters(id()));
        if (!lines)
            return lines.error();
        if (lines->empty()) // Its server had stored nothing yet, which is not damage.
            return journal::contents();
        std::string text;
        for (const row& line : *lines)
            text.append(line[0]).push_back('\n');
        return journal::examine(text);
    }

    result<std::vector<json::object>> events() const override {
        result<journal::contents> found = examine();
        if (!found)
            return found.error();
        if (found->events.size() < found->lines)
            return fail("{} has a line that is not an event", location());
        return std::move(found->events);
    }

    bool has_writer() const override { return has_writer_; }
    std::chrono::duration<double> age() const override { return age_; }

    result<void> remove(bool dry_run) const override {
        if (dry_run)
            return {};
        const result<rows> removed = link_->run(delete_journal, parameters(id()));
        if (!removed)
            return removed.error();
        if (removed->empty())
            return fail("a server is writing {}, or it is gone", location());
        return {};
    }

private:
    std::shared_ptr<connection> link_;
    bool has_writer_;
    std::chrono::duration<double> age_;
};

} // namespace

result<std::unique_ptr<stored_journal>> journal_finder::find(const std::string& id) {
    result<journal_list> found = is_session_id(id) ? select(id) : journal_list();
    if (!found)
        return found.error();
    if (found->empty())
        return fail("there is no session {} in {}; for the state folder, add --store files", id,
                    where_.name);
    return std::move(found->front());
}

result<journal_list> journal_finder::select(const std::string& id) {
    if (!link_) {
        result<connection> opened = connection::open_and_migrate(where_);
        if (!opened)
            return opened.error();
        link_ = std::make_shared<connection>(std::move(*opened));
    }
    const result<rows> found = link_->run(select_journals, parameters(id));
    if (!found)
        return found.error();
    journal_list journals;
    for (const row& columns : *found)
        journals.push_back(std::make_unique<postgres_journal>(link_, where_, columns));
    return journals;
}

} // namespace belay::store::postgres
