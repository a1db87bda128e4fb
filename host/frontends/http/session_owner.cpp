#include "frontends/http/session_owner.hpp"

#include "journal/reader.hpp"
#include "journal/session_info.hpp"

#include <fstream>

namespace belay::frontends {

session_owner::session_owner(const std::filesystem::path& state_folder) {
    std::error_code no_alerts;
    for (const auto& day :
         std::filesystem::directory_iterator(state_folder / "alerts", no_alerts)) {
        std::ifstream records(day.path());
        for (std::string line; std::getline(records, line);)
            if (const auto record = journal::read_event(line))
                alert_sessions_.emplace(text_field(*record, "session_id"));
    }
}

bool session_owner::is_server(const std::filesystem::path& journal_file) const {
    return alert_sessions_.contains(journal_file.stem()) ||
           text_field(journal::read_first_start(journal_file), "origin") == journal::server_origin;
}

} // namespace belay::frontends
