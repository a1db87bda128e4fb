// Journals in PostgreSQL.
#pragma once

#include "store/postgres/connection.hpp"
#include "store/stored_journal.hpp"

namespace belay::store::postgres {

/// It connects on first use. The journals that it finds share that connection.
class journal_finder {
public:
    explicit journal_finder(address where) : where_(std::move(where)) {}

    result<std::unique_ptr<stored_journal>> find(const std::string& id);
    result<journal_list> all() { return select(""); }

private:
    result<journal_list> select(const std::string& id);

    address where_;
    std::shared_ptr<connection> link_;
};

} // namespace belay::store::postgres
