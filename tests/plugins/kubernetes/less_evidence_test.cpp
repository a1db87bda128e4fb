// A seeded property test: it takes evidence away from each case, and looks for a new confirmation.
#include "kubernetes/analyzers/analyzers.hpp"
#include "kubernetes/engine/investigation.hpp"
#include "tests/plugins/kubernetes/rule_cases.hpp"
#include "tests/support/checks.hpp"

#include <random>

using namespace belay;
using namespace belay::kubernetes;

namespace {

/// Each kind, and the logs, may be missing from a snapshot, fail with 403, 429 or 500, or lose
/// some objects.
void take_evidence_away(faulty_cluster& source, const std::set<std::string>& kinds,
                        std::mt19937& random) {
    const std::array<read_error, 4> failures{{{"not held", read_error::why::withheld},
                                              {"403", read_error::why::withheld, true},
                                              {"429"},
                                              {"500"}}};
    const std::size_t odds = 3 + random() % 6;
    std::set<std::string, std::less<>> thinned;
    for (const std::string& kind : kinds) {
        if (random() % odds == 0)
            source.failures.emplace(kind, failures.at(random() % failures.size()));
        else if (random() % odds == 0)
            thinned.insert(kind);
    }
    source.dropped = [thinned, salt = random()](std::string_view kind, std::string_view name) {
        return thinned.contains(kind) && (std::hash<std::string_view>()(name) ^ salt) % 2 == 0;
    };
}

/// What a scan finds, and all that is confirmed of the subject.
std::vector<finding> claims_on(cluster& source, const target& subject) {
    std::vector<finding> claims;
    if (validate(source, subject, cause::healthy).found)
        claims.push_back({subject, cause::healthy});
    const auto type = source.find_type(subject.kind);
    if (const auto object = source.get(*type, subject.ns, subject.name)) {
        const engine_options options;
        object_cache cache(source, options);
        for (const finding& own : diagnose(cache.keep(*object), cache).findings)
            claims.push_back({subject, own.cause, own.subcause});
    }
    if (const auto scanned = scan(source, subject.ns))
        for (const std::vector<finding>* list : {&scanned->findings, &scanned->warnings})
            for (const finding& one : *list)
                claims.push_back({one.subject, one.cause, one.subcause});
    return claims;
}

/// Most snapshots are saved without logs or policies. Two verdicts do without them, and must say
/// so.
bool names_what_was_not_saved(const finding& claim, faulty_cluster& less) {
    if (claim.cause != cause::healthy && claim.subcause != "target_port_wrong")
        return false;
    const auto found = validate(less, claim.subject, claim.cause, claim.subcause).found;
    const auto is_named = [&](const std::string& kind, std::string_view word) {
        return found && less.failures.contains(kind) &&
               !was_refused_or_failed(less.failures.at(kind)) && mentions(found->summary, {word});
    };
    return is_named("log", "log") || is_named("NetworkPolicy", "networkpolicies");
}

void check_claims(faulty_cluster& less, cluster& whole, const target& subject) {
    std::string failed;
    for (const auto& [kind, error] : less.failures)
        failed += fmt::format(" {}: {}.", kind, error.message);
    for (const finding& claim : claims_on(less, subject))
        BOOST_TEST((validate(whole, claim.subject, claim.cause, claim.subcause).found ||
                    names_what_was_not_saved(claim, less)),
                   fmt::format("less evidence confirms {} {} of {}/{}.{}", cause_name(claim.cause),
                               claim.subcause, claim.subject.kind, claim.subject.name, failed));
}

void check_less_evidence(cluster& whole, const target& subject, unsigned rounds, unsigned seed) {
    faulty_cluster recording(whole);
    claims_on(recording, subject);
    std::mt19937 random(seed);
    for (unsigned round = 0; round < rounds; ++round) {
        BOOST_TEST_INFO_SCOPE("round " << round);
        faulty_cluster less(whole);
        take_evidence_away(less, recording.kinds_read, random);
        check_claims(less, whole, subject);
    }
}

} // namespace

BOOST_AUTO_TEST_CASE(less_evidence_never_makes_a_new_confirmation) {
    const char* given = std::getenv("BELAY_TEST_ROUNDS");
    const unsigned rounds = given ? static_cast<unsigned>(std::stoul(given)) : 10;
    unsigned seed = 0;
    for (const auto& one : all_cases()) {
        BOOST_TEST_INFO_SCOPE(one->name);
        check_less_evidence(*one, one->subject, rounds, ++seed);
    }
    const auto source = stored_workloads();
    const json::value all = truths();
    for (const json::key_value_pair& truth : all.as_object()) {
        BOOST_TEST_INFO_SCOPE(truth.key());
        check_less_evidence(*source, target::from(truth.value(), *source), rounds, ++seed);
    }
}
