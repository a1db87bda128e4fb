// What a check finds. Each finding is written out at once, so that a crash loses none.
#pragma once

#include "support/fs/file.hpp"

#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <vector>

namespace belay::conformance {

/// The rules that one check may find broken while another is about them, by that check's number.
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

/// Thrown when a check cannot go on. The check that should fail for it is the rule's.
struct obstacle {
    rule broken;
    std::string text;
};

struct finding {
    /// A `step` says what the check does next, and `end` that it has got through.
    enum class kind { step, note, skip, warning, obstacle, failure, end };

    kind what;
    std::string text;
    rule broken = rule::of_this_check; ///< An obstacle's.
};

/// For any thread, and for processes that are forked after it is made.
class findings {
public:
    findings();

    /// Drops repeats, and all past a limit.
    void add(const finding& found);

    void step(std::string doing) { add({finding::kind::step, std::move(doing)}); }
    void note(std::string text) { add({finding::kind::note, std::move(text)}); }
    void skip(std::string why) { add({finding::kind::skip, std::move(why)}); }
    void warn(failure found) { add({finding::kind::warning, std::move(found.message)}); }
    void reject(failure found) { add({finding::kind::failure, std::move(found.message)}); }

    /// A failure, unless the rule is excused.
    void breach(rule broken, failure found);

    /// Ends the check for a breach that leaves the plugin stuck.
    [[noreturn]] void give_up(rule broken, failure found);

    /// Excuses every other rule.
    void watch_only(rule watched);

    /// Excuses the rules that are broken during `plain_use`: their own checks will tell of them.
    void excusing(const std::function<void()>& plain_use);

    /// Grows with each finding.
    std::size_t size() const;
    std::vector<finding> read() const;

private:
    bool is_excused(rule broken);

    support::descriptor file_;
    std::mutex mutex_;
    std::map<finding::kind, std::set<std::string>> told_;
    std::set<rule> excused_;
    bool excuses_all_ = false;
};

} // namespace belay::conformance
