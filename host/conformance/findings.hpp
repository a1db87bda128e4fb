// What a check finds. Each finding is written out at once, so that a crash loses none.
#pragma once

#include "support/fs/file.hpp"

#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <vector>

namespace belay::conformance {

/// Rules that any check may see violated. Each value is the number of the check that reports it.
enum class rule {
    of_this_check = 0,
    loading = 1,
    table = 4,
    schemas = 7,
    creation = 8,
    closing = 12,
    completion = 13,
    answer = 14,
    conduct = 17,
};

/// Thrown when a check cannot continue. The failure is attributed to the rule's check.
struct check_aborted {
    rule violated;
    std::string text;
};

struct check_finding {
    /// A `step` says what the check does next, for a crash report. `end` marks a normal exit.
    enum class kind { step, note, skip, warning, aborted, failure, end };

    kind what;
    std::string text;
    rule violated = rule::of_this_check; ///< For `aborted`.
};

/// For any thread, and for processes that are forked after it is made.
class findings {
public:
    findings();

    /// Drops duplicates, and findings beyond a limit.
    void add(const check_finding& found);

    void step(std::string doing) { add({check_finding::kind::step, std::move(doing)}); }
    void note(std::string text) { add({check_finding::kind::note, std::move(text)}); }
    void skip(std::string why) { add({check_finding::kind::skip, std::move(why)}); }
    void warn(failure found) { add({check_finding::kind::warning, std::move(found.message)}); }
    void reject(failure found) { add({check_finding::kind::failure, std::move(found.message)}); }

    /// Records a failure, unless the rule is suppressed.
    void report_violation(rule violated, failure found);

    /// Ends the check for a violation that leaves the plugin stuck.
    [[noreturn]] void abort_check(rule violated, failure found);

    /// Suppresses every other rule.
    void watch_only(rule watched);

    /// Suppresses the rules that `normal_use` violates: their own checks report them.
    void suppressing(const std::function<void()>& normal_use);

    /// Grows with each finding.
    std::size_t size() const;
    std::vector<check_finding> read() const;

private:
    bool is_suppressed(rule violated);

    support::descriptor file_;
    std::mutex mutex_;
    std::map<check_finding::kind, std::set<std::string>> seen_;
    std::set<rule> suppressed_;
    bool suppresses_all_ = false;
};

} // namespace belay::conformance
