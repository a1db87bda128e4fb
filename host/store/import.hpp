// Copies the file store into PostgreSQL. It blocks, and is safe to run again.
#pragma once

#include "store/stored_journal.hpp"

namespace belay::store {

struct import_report {
    std::size_t sessions = 0;
    std::size_t alerts = 0;
    std::size_t already_there = 0;     ///< Sessions.
    std::vector<std::string> problems; ///< One for each thing that was left out.
};

/// Copies sessions with their undelivered notifications: with no names, all of the state folder,
/// and its alert queue. Fails, having copied nothing, if a name, the outbox or the database is
/// wrong.
result<import_report> import_files(const address& target, const std::vector<std::string>& names);

} // namespace belay::store
