/* The progress service: a sign of life from a long call. */
#ifndef BELAY_ABI_PROGRESS_H
#define BELAY_ABI_PROGRESS_H

#include <belay/abi/host.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BELAY_PROGRESS_ID "belay.progress"

typedef struct belay_progress_v1 {
    /* Says what a running call is doing, as one short line of UTF-8. Any thread; it does not block.
     * A report may be replaced by a later one before anyone sees it, and is ignored once the call
     * has ended. It does not move the deadline. */
    void (*report)(const belay_host* host, belay_call_id call, belay_bytes message);
} belay_progress_v1;

#ifdef __cplusplus
}
#endif

#endif
