/* The log service: lines for the operator. The model never sees them. */
#ifndef BELAY_ABI_LOG_H
#define BELAY_ABI_LOG_H

#include <belay/abi/host.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BELAY_LOG_ID "belay.log"

#define BELAY_LOG_DEBUG UINT32_C(0)
#define BELAY_LOG_INFO UINT32_C(1)
#define BELAY_LOG_WARNING UINT32_C(2)
#define BELAY_LOG_ERROR UINT32_C(3)

typedef struct belay_log_v1 {
    /* Logs one message in UTF-8. Any thread; it does not block. The host masks its secrets, cuts a
     * long message, and drops messages that come faster than it can write them. */
    void (*write)(const belay_host* host, uint32_t level, belay_bytes message);
} belay_log_v1;

#ifdef __cplusplus
}
#endif

#endif
