// Causes, the evidence for them, and the verdict on a claim.
#pragma once

#include "cluster/events.hpp"

#include <array>
#include <set>
#include <vector>

namespace belay::kubernetes {

enum class cause {
    oom_killed,
    app_crash,
    bad_command,
    liveness_probe_failing,
    readiness_probe_failing,
    image_pull_failed,
    missing_config,
    insufficient_resources,
    placement_mismatch,
    volume_unbound,
    evicted,
    node_not_ready,
    stuck_terminating,
    quota_exceeded,
    selector_mismatch,
    port_mismatch,
    healthy,
};

/// In the order of `cause`.
inline constexpr std::array<std::string_view, 17> cause_names{"oom_killed",
                                                              "app_crash",
                                                              "bad_command",
                                                              "liveness_probe_failing",
                                                              "readiness_probe_failing",
                                                              "image_pull_failed",
                                                              "missing_config",
                                                              "insufficient_resources",
                                                              "placement_mismatch",
                                                              "volume_unbound",
                                                              "evicted",
                                                              "node_not_ready",
                                                              "stuck_terminating",
                                                              "quota_exceeded",
                                                              "selector_mismatch",
                                                              "port_mismatch",
                                                              "healthy"};

inline std::string_view cause_name(cause which) {
    return cause_names[static_cast<std::size_t>(which)];
}

std::optional<cause> parse_cause(std::string_view name);

/// The causes from `first` to `last`, in the order above.
std::set<cause> causes_between(cause first, cause last);

/// One thing that was read. The value is scrubbed and short.
struct observation {
    observation(std::string object, std::string field, std::string_view value);

    std::string object; ///< "Pod/checkout-1".
    std::string field;
    std::string value;
};

using evidence = std::vector<observation>;

/// The value at a dotted path of the object.
observation observe(const json::value& object, std::string_view path);
observation observe(const event& happened);
observation observe_condition(const json::value& object, std::string_view type);

json::array to_json(const evidence& seen);

struct finding {
    kubernetes::cause cause;
    evidence seen;
};

/// What the rules make of one object. A cause that is neither found nor open is ruled out.
struct diagnosis {
    std::vector<finding> findings{}; ///< One for each cause. `healthy` stands alone.
    std::set<cause> open{};          ///< Neither shown nor ruled out.
    evidence unexplained{};          ///< What is wrong with no known cause, or could not be read.

    static diagnosis found(cause which, evidence seen);
    static diagnosis doubt(std::set<cause> open, evidence why);

    const finding* find(cause which) const;

    /// Adds what the other has, but for a second finding of the same cause.
    void merge(const diagnosis& other);

    bool says_nothing() const { return findings.empty() && unexplained.empty(); }
};

enum class outcome { confirmed, refuted, inconclusive };

struct judgement {
    outcome verdict;
    std::string reason;
    evidence seen;
};

judgement judge(const diagnosis& found, cause claimed);

} // namespace belay::kubernetes
