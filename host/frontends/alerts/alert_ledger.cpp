#include "frontends/alerts/alert_ledger.hpp"

#include "journal/reader.hpp"
#include "support/json/json_text.hpp"

#include <fmt/chrono.h>

namespace belay::frontends {
namespace {

namespace fs = std::filesystem;

constexpr std::time_t seconds_in_day = 24 * 3600;

day today() {
    return std::time(nullptr) / seconds_in_day;
}

fs::path file_of(const fs::path& folder, day when) {
    return folder / fmt::format("{:%F}.jsonl", fmt::gmtime(when * seconds_in_day));
}

} // namespace

result<alert_ledger> alert_ledger::open(const fs::path& folder, const alert_budget& budget) {
    json::object none;
    // Beside the folder, so that the first day's writer makes that, and syncs its name.
    auto lock = journal::writer::open_at_end(fs::path(folder).concat(".lock"), none);
    if (!lock)
        return lock.error();
    alert_ledger ledger(folder, std::move(*lock), budget);
    for (day when = today() - alert_book::days_remembered; when <= today(); ++when) {
        const fs::path file = file_of(folder, when);
        if (std::error_code ignored; !fs::exists(file, ignored))
            continue;
        if (const auto mended = journal::writer::open_at_end(file, none); !mended)
            return mended.error();
        const auto records = journal::read_events(file);
        if (!records)
            return records.error();
        for (const json::object& stored : *records)
            ledger.book_.apply(stored, when);
    }
    return ledger;
}

alert_ledger::alert_ledger(fs::path folder, journal::writer lock, const alert_budget& budget)
    : folder_(std::move(folder)), lock_(std::move(lock)), book_(budget) {}

alert_book& alert_ledger::book() {
    book_.turn_to(today());
    return book_;
}

void alert_ledger::record(std::string_view type, std::string_view session_id, json::object fields) {
    fields["type"] = type;
    fields["session_id"] = session_id;
    book_.apply(fields, today());
    unwritten_.push_back(support::to_json_text(fields));
    static_cast<void>(write_out()); // `sync` tells.
}

task<result<void>> alert_ledger::sync() {
    result<void> synced = write_out();
    const std::shared_ptr<journal::writer> held = file_;
    if (synced && held)
        synced = co_await held->sync();
    co_return synced;
}

result<void> alert_ledger::write_out() {
    while (!unwritten_.empty()) {
        if (const fs::path path = file_of(folder_, today()); !file_ || file_->path() != path) {
            json::object last;
            auto opened = journal::writer::open_at_end(path, last);
            if (!opened)
                return opened.error();
            file_ = std::make_shared<journal::writer>(std::move(*opened));
        }
        if (auto written = file_->append(unwritten_.front()); !written) {
            file_.reset();
            return written;
        }
        unwritten_.erase(unwritten_.begin());
    }
    return {};
}

} // namespace belay::frontends
