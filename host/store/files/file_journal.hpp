// Journals that are files.
#pragma once

#include "store/stored_journal.hpp"

namespace belay::store::files {

result<std::unique_ptr<stored_journal>> find_journal(std::string_view id_or_file);
result<journal_list> all_journals();

} // namespace belay::store::files
