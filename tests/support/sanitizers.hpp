// For the few checks that cannot hold in a build with BELAY_SANITIZE.
#pragma once

#include <iostream>
#include <string_view>

namespace belay::test {

/// Whether this build has a sanitizer. If so, it prints that `check` is skipped.
inline bool sanitizer_rules_out([[maybe_unused]] std::string_view check) {
#ifdef BELAY_SANITIZED
    std::cout << "SKIPPED under a sanitizer: " << check << '\n';
    return true;
#else
    return false;
#endif
}

} // namespace belay::test
