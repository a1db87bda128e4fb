// The memory in which a plugin gets a call.
#pragma once

#include <belay/abi/call.h>

#include <string>
#include <vector>

namespace belay::conformance {

struct call_texts {
    std::string label;
    std::uint32_t kind = 0;
    std::string name;
    std::string session;
    std::string payload;
};

/// The call with a terminator after each text, in memory that lasts: only check 15 should trip a
/// plugin that relies on either.
const belay_call* lend_freely(belay_call_id id, const call_texts& texts);

/// The call with each part just before an unreadable page. A read of such a page is noted, and
/// then succeeds. The plugin must be loaded first, as its runtime may handle faults too.
const belay_call* lend_strictly(belay_call_id id, const call_texts& texts);

/// Overwrites the parts of a strict loan, and makes them unreadable as well.
void end_loan(belay_call_id id);

/// What was read that should not have been, as "the payload of X past its end".
std::vector<std::string> forbidden_reads();

} // namespace belay::conformance
