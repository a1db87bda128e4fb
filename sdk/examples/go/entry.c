/* What cgo cannot express: tables of function pointers, and calls through them. */
#include "_cgo_export.h"

#include <string.h>

void complete(belay_host* host, belay_call_id call, uint32_t status, _GoString_ answer) {
    host->complete(host, call, status, (belay_bytes){answer.p, (uint64_t)answer.n});
}

/* With no config to keep, the host itself serves as the instance. */
static void* create(const belay_host* host, const belay_call* call) {
    goCreate((belay_host*)host, (belay_call*)call);
    return (void*)host;
}

static void start(void* host, const belay_call* call) {
    goStart(host, (belay_call*)call);
}

static void cancel(void* host, belay_call_id call) {
    (void)host;
    (void)call;
}

static void destroy(void* host) {
    (void)host;
}

static const void* find_interface(const char* id, uint32_t revision) {
    static const belay_plugin_v1 plugin = {goDescribe, create, start, cancel, destroy};
    return strcmp(id, BELAY_PLUGIN_ID) == 0 && revision == 1 ? &plugin : NULL;
}

const belay_entry* belay_plugin_entry(void) {
    static const belay_entry entry = {BELAY_ABI_VERSION, 0, find_interface};
    return &entry;
}
