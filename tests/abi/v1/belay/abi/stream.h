/* The stream service: child processes and HTTP, as duplex byte streams that the host owns. */
#ifndef BELAY_ABI_STREAM_H
#define BELAY_ABI_STREAM_H

#include <belay/abi/host.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BELAY_STREAM_ID "belay.stream"

/* Names a stream. Ids are never reused; a stream that is gone reads as BELAY_CHUNK_FAILED. */
typedef uint64_t belay_stream_id;

/* What one read brings. Nothing follows END or FAILED. */
#define BELAY_CHUNK_NONE UINT32_C(0)   /* Nothing came in time. Read again. */
#define BELAY_CHUNK_HEAD UINT32_C(1)   /* An HTTP reply's status and headers, as JSON. */
#define BELAY_CHUNK_DATA UINT32_C(2)   /* Bytes of the body, or of standard output. */
#define BELAY_CHUNK_STDERR UINT32_C(3) /* Bytes of standard error. */
#define BELAY_CHUNK_END UINT32_C(4)    /* A JSON object; a child's has exit_code or signal. */
#define BELAY_CHUNK_FAILED UINT32_C(5) /* A message that names the cause. */

#define BELAY_WAIT_FOREVER UINT32_MAX

typedef void (*belay_chunk_receiver)(void* user, uint32_t kind, belay_bytes chunk);

/* All four may be called from any thread. Only `read` blocks. */
typedef struct belay_stream_v1 {
    /* Opens a stream for {"process": {...}} or {"http": {...}}. It always gives an id: a failure
     * comes from `read`. The stream closes when its owner is cancelled or ends; with BELAY_NO_CALL
     * the owner is the instance. */
    belay_stream_id (*open)(const belay_host* host, belay_call_id owner, belay_bytes request);

    /* Queues bytes for standard input or the request body. A write of no bytes ends the input, and
     * an HTTP request is sent only then. Queuing more than the host's limit fails the stream. */
    void (*write)(const belay_host* host, belay_stream_id stream, belay_bytes bytes);

    /* Waits for the next chunk, and calls `receive` exactly once, on this thread, before it
     * returns. A source that is not read is paused. From a non_blocking entry it fails. */
    void (*read)(const belay_host* host, belay_stream_id stream, uint32_t timeout_ms,
                 belay_chunk_receiver receive, void* user);

    /* Drops the connection, or kills the child with its descendants, and wakes a waiting `read`.
     * Closing twice is harmless. */
    void (*close)(const belay_host* host, belay_stream_id stream);
} belay_stream_v1;

#ifdef __cplusplus
}
#endif

#endif
