// Stored sessions as `belay journal` sees them, in either store. These calls block.
#pragma once

#include "journal/verify.hpp"
#include "store/address.hpp"

#include <memory>

namespace belay::store {

class stored_journal {
public:
    stored_journal(std::string id, std::string location)
        : id_(std::move(id)), location_(std::move(location)) {}
    virtual ~stored_journal() = default;

    const std::string& id() const { return id_; }

    /// A file's path, or the database's name and the id.
    const std::string& location() const { return location_; }

    /// Its events and its damage. A line that is still being written is left out.
    virtual result<journal::contents> examine() const = 0;

    /// Fails on a line that is not an event.
    virtual result<std::vector<json::object>> events() const = 0;

    virtual bool has_writer() const = 0;

    /// Since the last write. Zero if it is gone.
    virtual std::chrono::duration<double> age() const = 0;

    /// Refuses one that is being written, and any file that is not a journal.
    virtual result<void> remove(bool dry_run) const = 0;

private:
    std::string id_;
    std::string location_;
};

using journal_list = std::vector<std::unique_ptr<stored_journal>>;

/// The sessions with these ids, or the files with these names, each once. With no names, every
/// session in the store, oldest first.
result<journal_list> find_journals(const address& where, const std::vector<std::string>& names);

} // namespace belay::store
