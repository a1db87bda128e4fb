// What a request to a server of the command's choosing can carry, and can do there.
#pragma once

#include "analyze/argument.hpp"
#include "analyze/finding.hpp"

namespace belay::shell_guard {

/// For a URL, a host name or a request's data. It is not `read` if it could hold the content of a
/// file or a credential, or if it names a change, as `?action=DELETE` does.
finding rate_request(const argument& sent);

/// Whether what this command prints into a pipe could be more than the end of a conversation.
bool may_print_data(const command& feeder);

} // namespace belay::shell_guard
