// A site whose manifest has the `files` plugin under a policy.
#pragma once

#include "tests/support/plugin_site.hpp"

namespace belay::test {

struct policy_site : plugin_site {
    policy_site() { write("workspace/a", "text"); }

    /// `more` is further entries, each after a comma.
    void use_rules(std::string_view rules, std::string_view more = {}) {
        use_plugins(
            fmt::format(R"({{"use": "files"}}, {{"use": "policy", "config": {{"rules": [{}]}}}}{})",
                        rules, more));
    }
};

} // namespace belay::test
