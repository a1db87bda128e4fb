/* What a plugin gives the host. */
#ifndef BELAY_ABI_PLUGIN_H
#define BELAY_ABI_PLUGIN_H

#include <belay/abi/host.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BELAY_ABI_VERSION UINT32_C(1)

#define BELAY_PLUGIN_ID "belay.plugin"

/* Revision 1 of the interface that every plugin has. No function may be null. */
typedef struct belay_plugin_v1 {
    /* A JSON object: name, version, description and config_schema. Any thread.
     * It is the same each time, lives as long as the process, and is made without I/O. */
    belay_bytes (*describe)(void);

    /* Makes an instance for one manifest entry, and returns the pointer that the other functions
     * will get; null is as good as any. The call's answer lists the instance's tools and hooks.
     * Runs on a pool thread and may block, under a deadline. If the call fails, only `destroy`
     * follows. */
    void* (*create)(const belay_host* host, const belay_call* call);

    /* Starts a call. It runs on a pool thread, beside other calls of this instance, and may either
     * block until it has completed the call or return first and complete it from elsewhere.
     * An entry that was listed as non_blocking runs on the host's event loop instead: it must
     * complete before it returns, wait for nothing, and read no stream. */
    void (*start)(void* instance, const belay_call* call);

    /* Asks for a call to complete soon. Any thread; it must not block. It may race with both
     * `start` and the completion, so ignore an id that is not running. After a grace period the
     * host answers for the call itself. */
    void (*cancel)(void* instance, belay_call_id call);

    /* Frees the instance, on a pool thread, once every other function has returned. End your
     * threads first: no host function may be called after this returns. The library itself is
     * never unloaded. */
    void (*destroy)(void* instance);
} belay_plugin_v1;

typedef struct belay_entry {
    /* BELAY_ABI_VERSION. If the host does not know it, it reads no further. */
    uint32_t abi_version;
    uint32_t reserved; /* Zero. */

    /* The table of the interface with exactly this id and revision, or null. Any thread.
     * The table lives as long as the process. */
    const void* (*find_interface)(const char* id, uint32_t revision);
} belay_entry;

/* The one symbol that a plugin exports. Any thread. The result lives as long as the process. */
__attribute__((visibility("default"))) const belay_entry* belay_plugin_entry(void);

#ifdef __cplusplus
}
#endif

#endif
