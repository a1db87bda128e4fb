// Passwords that have no name, and are known by their place in a command, a DSN or a file format.
#pragma once

#include "support/secrets/scanning.hpp"

#include <optional>

namespace belay::support::credentials {

/// The password beside this word: a client's option, a Go or Oracle DSN, SQL's `IDENTIFIED BY`,
/// a pair of user and password in code, or an entry of a .netrc file or an LDAP configuration.
std::optional<secret_span> find_by_position(std::string_view text, std::size_t begin,
                                            std::size_t end);

/// The passwords that a pipe, a here-string or a here-document gives to `chpasswd`.
void find_chpasswd_input(std::string_view text, secret_spans& found);

/// The last field of each `host:port:database:user:password` line.
void find_pgpass_lines(std::string_view text, secret_spans& found);

} // namespace belay::support::credentials
