// How to make a history fit. No I/O.
#pragma once

#include "model/message.hpp"

#include <map>
#include <span>

namespace belay::agent {

using message_span = std::span<const model::message>;

/// Each message is named by its index in the history before the change.
struct compaction_plan {
    struct cut {
        std::size_t message;
        std::size_t keep_bytes;
    };
    std::size_t budget = 0; ///< What `movable_bytes` must not exceed afterwards.
    std::vector<cut> cuts;

    std::size_t replaced = 0;      ///< A summary takes the place of this many messages,
    std::vector<std::size_t> kept; ///< except for these.
    std::size_t summary_bytes = 0;
    std::size_t reminder_bytes = 0; ///< For all the reminders that go with the summary.

    bool empty() const { return cuts.empty() && replaced == 0; }
};

/// The size of all but the first and the latest prompt, which are never touched.
std::size_t movable_bytes(message_span history);

/// Brings `movable_bytes` well below `budget`, so that the next steps fit too. It drops old
/// results, then summarizes old steps, and last cuts the newest results. No call is parted from its
/// result.
compaction_plan plan_compaction(message_span history, std::size_t budget);

/// The reminders that no message would contain after the plan is applied. If they are too long
/// together, the longest are abridged.
std::vector<std::string> lost_reminders(message_span history, const compaction_plan& plan,
                                        const std::map<std::string, std::string>& reminders);

/// The messages as plain text of about `max_bytes` at most. The longest lose the most.
std::string outline(message_span messages, std::size_t max_bytes);

} // namespace belay::agent
