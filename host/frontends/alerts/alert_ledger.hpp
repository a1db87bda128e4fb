// The alert book on disk: a file of records for each day. Loop thread only.
#pragma once

#include "frontends/alerts/alert_book.hpp"
#include "journal/writer.hpp"

namespace belay::frontends {

class alert_ledger {
public:
    /// Reads the days that are remembered. Fails while another server has the folder.
    static result<alert_ledger> open(const std::filesystem::path& folder,
                                     const alert_budget& budget);

    /// As of today.
    alert_book& book();

    /// The book has the record at once, also if it cannot be written.
    void record(std::string_view type, std::string_view session_id, json::object fields = {});

    /// Returns once every record so far is on disk. What could not be written is tried again.
    task<result<void>> sync();

private:
    alert_ledger(std::filesystem::path folder, journal::writer lock, const alert_budget& budget);
    result<void> write_out();

    std::filesystem::path folder_;
    journal::writer lock_;
    alert_book book_;
    std::shared_ptr<journal::writer> file_; // Shared with those who wait for the disk.
    std::vector<std::string> unwritten_;
};

} // namespace belay::frontends
