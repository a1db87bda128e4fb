// Findings, the evidence for them, and what an analyzer makes of one object.
#pragma once

#include "cluster/events.hpp"
#include "cluster/target.hpp"
#include "engine/causes.hpp"

#include <set>

namespace belay::kubernetes {

target target_of(const json::value& object);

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

struct step {
    std::string description;
    std::string command{}; ///< Empty if a person must choose or act.
};

/// The first two are warnings, and the others are incidents.
enum class harm : std::uint8_t {
    none,   ///< Stays a warning: it is intended or transient.
    latent, ///< The tracer raises it to `degraded` if it sees an impact.
    degraded,
    outage,
};

struct finding {
    target subject; ///< The object to change.
    kubernetes::cause cause;
    std::string subcause{}; ///< Empty unless the evidence tells it from its siblings.
    std::string summary{};  ///< One sentence.
    evidence seen{};
    std::vector<target> affects{};
    std::vector<step> steps{};
    std::vector<step> verify{};
    std::vector<step> rollback{};
    bool fix_tested = false; ///< See `offer_fix`.
    bool fix_changes_template = false;
    kubernetes::harm harm = harm::degraded;

    std::string detail{};             ///< Names and values for the summary.
    std::vector<target> depends_on{}; ///< What its evidence points at.
    std::string advice_command{};     ///< Goes with the table's advice, if there is no exact fix.

    /// If set, the flaw harms only those that use this address. See `address_key`.
    std::string address{};

    /// The finding is true but is not a root cause: another finding on the object explains it, or
    /// the cause is unknown.
    bool is_symptom = false;

    bool is_incident() const { return harm >= harm::degraded; }
};

/// Observations with no value are dropped.
finding make_finding(const json::value& subject, cause which, std::string_view subcause,
                     evidence seen);

/// What an analyzer makes of one object. A cause that is neither found nor ruled out is
/// inconclusive, so an empty diagnosis claims nothing.
struct diagnosis {
    std::vector<finding> findings{};
    cause_set ruled_out{};
    evidence unexplained{};     ///< What is wrong, with no known cause.
    evidence gaps{};            ///< What a rule needed and could not read.
    bool looks_healthy = false; ///< `healthy`, if the three lists above are empty.
    bool unhealthy = false;     ///< Refutes `healthy` even with no finding.

    std::vector<target> depends_on{};       ///< What it cannot reach, or gets no answer from.
    std::set<std::string> used_addresses{}; ///< Those that it is seen to use: see `address_key`.

    static diagnosis of(finding found, cause_set ruled_out);
    static diagnosis healthy(cause_set ruled_out) {
        return {.ruled_out = ruled_out, .looks_healthy = true};
    }
    static diagnosis inconclusive(evidence unexplained, cause_set ruled_out = {});

    const finding* find(cause which) const;
    bool is_healthy() const;
    void rule_out(cause_set causes) { ruled_out = ruled_out | causes; }
    bool has_problems() const { return !findings.empty() || !unexplained.empty(); }

    /// Folds it into a finding of the same subject and cause, unless their subcauses differ.
    void add(finding found);

    /// Adds the other's findings, evidence and dependencies. What is ruled out stays as it is.
    void merge(const diagnosis& other);
};

/// Whether the two are one fault. A missing subcause matches any.
bool is_same_fault(const finding& left, const finding& right);

/// Keeps the better evidence, the greater harm, and all that either affects.
void merge_into(finding& kept, finding other);

json::array to_json(const evidence& seen);
json::object to_json(const target& object);
json::object to_json(const finding& found);

} // namespace belay::kubernetes
