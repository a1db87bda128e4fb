// A site whose manifest has the `probe` fixture's tools, and scripted hooks after them.
#pragma once

#include "tests/support/site.hpp"

namespace belay::test {

/// A manifest entry for tests/fixtures/scripted_hook.cpp. `rules` are JSON objects with commas
/// between, and `more` is further keys of the entry. It records to the site's NAME.jsonl.
std::string hook(std::string_view name, std::string_view event, std::string_view rules = {},
                 std::string_view more = {});

/// A PreToolUse hook that always gives this answer.
std::string guard(std::string_view name, std::string_view answer, std::string_view more = {});

class probe_site : public site {
public:
    probe_site() { deploy({}); }

    /// `more` is further keys of the manifest, and `probe_keys` of the probe's entry.
    void deploy(const std::vector<std::string>& hooks, std::string_view more = {},
                std::string_view probe_keys = {});

    /// "+a -a " once a call with the text "a" has run; empty if no handler has started.
    std::string trace() const;

    /// Each call that this hook got, as its `session` and `payload`.
    std::vector<json::object> received_by(std::string_view name) const;
};

} // namespace belay::test
