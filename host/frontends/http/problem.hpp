// A failure that a client is to hear of.
#pragma once

#include "support/result.hpp"

namespace belay::frontends {

struct problem {
    int status; ///< HTTP's.
    std::string message;
};

template <class T>
using api_result = result<T, problem>;

} // namespace belay::frontends
