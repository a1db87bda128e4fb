// Checks that what a model quotes is really in the cluster.
#pragma once

#include "cluster/cluster.hpp"

namespace belay::kubernetes {

/// A shorter quote would be found by chance.
inline constexpr std::size_t min_quote_bytes = 8;

/// Where the quote is in the object "KIND/NAME": a field's path, an event or a log. It is looked
/// for in scrubbed text only, as a tool would show it. A failure says what to tell the model.
result<std::string> locate_quote(cluster& source, const std::string& ns, std::string_view object,
                                 std::string_view quote);

} // namespace belay::kubernetes
