/* The host, as one instance of a plugin sees it. */
#ifndef BELAY_ABI_HOST_H
#define BELAY_ABI_HOST_H

#include <belay/abi/call.h>

#ifdef __cplusplus
extern "C" {
#endif

/* How a call ended. */
#define BELAY_ANSWERED UINT32_C(0) /* The bytes are the answer, a JSON object. */
#define BELAY_FAILED UINT32_C(1)   /* The bytes are a message in UTF-8 that names the cause. */

/* Valid from `create` until `destroy` returns. Pass it back to every host function. */
typedef struct belay_host {
    /* The host's own. */
    void* context;

    /* Ends a call. Any thread, during `start` or later; it does not block.
     * Each call needs exactly one completion. One that comes second, or after the host has
     * answered for the call, is ignored. An answer with a field that the host does not know fails
     * the call, so that a misspelt denial never passes. */
    void (*complete)(const struct belay_host* host, belay_call_id call, uint32_t status,
                     belay_bytes answer);

    /* The table of the service with exactly this id and revision, or null. Every service is
     * optional. Any thread. The table lives as long as the process. */
    const void* (*find_service)(const struct belay_host* host, const char* id, uint32_t revision);
} belay_host;

#ifdef __cplusplus
}
#endif

#endif
