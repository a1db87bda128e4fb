// Which store to use: --store, or BELAY_STORE.
#pragma once

#include "support/result.hpp"

#include <map>

namespace belay::store {

struct address {
    std::string url;      ///< Empty for files. It may hold the password.
    std::string password; ///< From the URL or PGPASSWORD.
    std::string name;     ///< The URL with no credentials, for messages.

    bool is_files() const { return url.empty(); }

    /// What is to be masked, by name.
    std::map<std::string, std::string> secrets() const;

    /// Takes "files", a PostgreSQL URL, or nothing. A password is erased from this process's
    /// command line, where other users could read it.
    static result<address> parse(std::string_view text);
};

} // namespace belay::store
