/* A call: the one shape of all that the host asks of a plugin. */
#ifndef BELAY_ABI_CALL_H
#define BELAY_ABI_CALL_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Bytes that the other side owns. They have no terminator, and are borrowed until the function
 * that received them returns: copy what you keep. `data` may be null when `size` is 0. */
typedef struct belay_bytes {
    const char* data;
    uint64_t size;
} belay_bytes;

/* Names a call for the life of the process. Ids are never reused, so a late use is harmless. */
typedef uint64_t belay_call_id;

/* Stands for the instance itself where a service asks for a call. */
#define BELAY_NO_CALL UINT64_C(0)

/* Values of belay_call.kind. An instance gets only the kinds that it has asked for. */
#define BELAY_CALL_CREATE UINT32_C(1)  /* Set up the instance that the manifest calls `name`. */
#define BELAY_CALL_TOOL UINT32_C(2)    /* Run the tool `name`. */
#define BELAY_CALL_HOOK UINT32_C(3)    /* Answer the hook event `name`. */
#define BELAY_CALL_PREVIEW UINT32_C(4) /* Show what the tool `name` would do. Change nothing. */

/* The struct and its bytes are borrowed until `create` or `start` returns. */
typedef struct belay_call {
    belay_call_id id;
    uint32_t kind;
    uint32_t reserved; /* Zero. */
    belay_bytes name;

    /* A JSON object: the session's id and places, the plugin's state in it, and dry_run.
     * `{}` for a creation. */
    belay_bytes session;

    /* A JSON object: the config, the tool's input or the hook's event. */
    belay_bytes payload;
} belay_call;

#ifdef __cplusplus
}
#endif

#endif
