// What a request to a server of the command's choosing can carry, and can do there.
#pragma once

#include "analyze/argument.hpp"
#include "analyze/finding.hpp"

namespace belay::shell_guard {

/// For a URL, a host name or a request's data. It is not `read` if it could hold the content of a
/// file or a credential, or if it names a change, as `?action=DELETE` does.
finding rate_request(const argument& sent);

/// Whether the command could print data into a pipe. False if it prints only a newline or a word
/// such as QUIT that closes a connection, as in `echo | openssl s_client`.
bool may_print_data(const command& feeder);

} // namespace belay::shell_guard
