// An error response.
#pragma once

#include "support/result.hpp"

namespace belay::frontends {

struct problem {
    int status; ///< The HTTP status code.
    std::string message;
};

template <class T>
using api_result = result<T, problem>;

} // namespace belay::frontends
