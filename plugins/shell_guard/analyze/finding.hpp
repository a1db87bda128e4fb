// A risk with its cause.
#pragma once

#include <belay/risk.hpp>

#include <string>

namespace belay::shell_guard {

struct finding {
    risk level = risk::read;
    std::string why{}; ///< A clause such as "it deletes files". Empty for `read`.

    /// Keeps the worse of the two, and the earlier of equals.
    void raise(finding other) {
        if (other.level > level)
            *this = std::move(other);
    }
};

inline finding inconclusive(std::string why) {
    return {risk::unknown, std::move(why)};
}

} // namespace belay::shell_guard
