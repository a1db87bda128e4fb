// The buffers in which a plugin gets a call. Guard pages detect reads that the ABI forbids.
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

/// Each text is NUL-terminated and never freed, so that only check 15 fails a plugin that relies on
/// either.
const belay_call* make_plain_call(belay_call_id id, const call_texts& texts);

/// Each part ends at a guard page. A read of that page is recorded, and then allowed. Load the
/// plugin first, since its runtime may install a fault handler too.
const belay_call* make_guarded_call(belay_call_id id, const call_texts& texts);

/// Overwrites the call's guarded buffers, and makes them unreadable.
void revoke_buffers(belay_call_id id);

/// What was read that should not have been, as "the payload of X past its end".
std::vector<std::string> forbidden_reads();

} // namespace belay::conformance
