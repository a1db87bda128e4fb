#include "store/files/alert_records.hpp"

#include "journal/reader.hpp"
#include "support/fs/regular_file.hpp"
#include "support/text/text.hpp"

#include <fmt/chrono.h>

namespace belay::store::files {
namespace {

/// Gives the numbers of the damaged lines. A last line that a crash cut short is not among them.
result<std::vector<std::size_t>> for_each_record(const std::filesystem::path& file,
                                                 const std::function<void(json::object&)>& visit) {
    const auto text = support::read_regular_file(file, SIZE_MAX);
    if (!text)
        return fail("cannot read {}: {}", file.native(), text.error().message);
    const std::vector<std::string_view> lines = support::split_lines(support::without_bom(*text));
    std::vector<std::size_t> damaged;
    for (std::size_t number = 1; number <= lines.size(); ++number) {
        const std::string_view line = support::trim(lines[number - 1]);
        if (auto record = journal::read_event(line); record && record->contains("session_id"))
            visit(*record);
        else if (!line.empty() && (number < lines.size() || text->ends_with('\n')))
            damaged.push_back(number);
    }
    return damaged;
}

} // namespace

std::filesystem::path alerts_file(const std::filesystem::path& state_folder, day when) {
    return alerts_folder(state_folder) /
           fmt::format("{:%F}.jsonl", fmt::gmtime(std::chrono::system_clock::to_time_t(when)));
}

result<loaded_alerts> load_alerts(const std::filesystem::path& state_folder) {
    loaded_alerts loaded;
    const day today = std::chrono::floor<std::chrono::days>(wall_time());
    for (day when = today - repeat_window; when <= today; when += std::chrono::days(1)) {
        const std::filesystem::path file = alerts_file(state_folder, when);
        if (std::error_code ignored; !std::filesystem::exists(file, ignored))
            continue;
        const auto damaged = for_each_record(file, [&](json::object& record) {
            loaded.state.apply(record, when);
            if (when == today && text_field(record, "type") == "charged")
                loaded.charges_today.push_back(std::move(record));
        });
        if (!damaged)
            return damaged.error();
        if (!damaged->empty())
            loaded.warnings.push_back(fmt::format(
                "{}:{}: skipped {}; an alert that is lost there counts as new when it comes again",
                file.native(), damaged->front(),
                support::count_of(damaged->size(), "damaged record")));
    }
    loaded.state.turn_to(today);
    return loaded;
}

std::set<std::string> read_old_alert_sessions(const std::filesystem::path& state_folder) {
    std::set<std::string> ids;
    std::error_code no_alerts;
    for (const auto& file :
         std::filesystem::directory_iterator(alerts_folder(state_folder), no_alerts))
        static_cast<void>(for_each_record(file.path(), [&](const json::object& record) {
            if (!record.contains("time"))
                ids.emplace(text_field(record, "session_id"));
        }));
    return ids;
}

} // namespace belay::store::files
