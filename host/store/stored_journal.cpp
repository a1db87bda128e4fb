#include "store/stored_journal.hpp"

#include "journal/reader.hpp"
#include "store/files/file_journal.hpp"
#include "store/postgres/postgres_journal.hpp"

#include <set>

namespace belay::store {

result<journal_list> find_journals(const address& where, const std::vector<std::string>& names) {
    postgres::journal_finder database(where);
    if (names.empty())
        return where.is_files() ? files::all_journals() : database.all();
    journal_list journals;
    std::set<std::string> seen;
    for (const std::string& name : names) {
        auto found = where.is_files() || journal::is_file_name(name) ? files::find_journal(name)
                                                                     : database.find(name);
        if (!found)
            return found.error();
        if (seen.insert((*found)->location()).second)
            journals.push_back(std::move(*found));
    }
    return journals;
}

} // namespace belay::store
