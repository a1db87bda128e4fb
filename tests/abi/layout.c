/* Version 1's sizes, offsets, types and constants on a 64-bit machine. Compiling this is the test:
 * as C11 and as C++20, against the frozen header and against today's. */
#include <belay/abi.h>

#include <assert.h>
#include <stddef.h>

#ifdef __cplusplus
#include <type_traits>
#define HAS_TYPE(value, ...) (std::is_same_v<decltype(value), __VA_ARGS__>)
#else
#define HAS_TYPE(value, ...) _Generic(value, __VA_ARGS__: 1, default: 0)
#endif

#define SIZE(owner, bytes) static_assert(sizeof(owner) == (bytes), #owner " has changed size")
#define FIELD(owner, name, offset, ...)                                                            \
    static_assert(offsetof(owner, name) == (offset), #owner "." #name " has moved");               \
    static_assert(HAS_TYPE(((owner*)0)->name, __VA_ARGS__), #owner "." #name " has changed type")
#define VALUE(name, number) static_assert((name) == (number), #name " has changed")

SIZE(belay_bytes, 16);
FIELD(belay_bytes, data, 0, const char*);
FIELD(belay_bytes, size, 8, uint64_t);

SIZE(belay_call, 64);
FIELD(belay_call, id, 0, uint64_t);
FIELD(belay_call, kind, 8, uint32_t);
FIELD(belay_call, reserved, 12, uint32_t);
FIELD(belay_call, name, 16, belay_bytes);
FIELD(belay_call, session, 32, belay_bytes);
FIELD(belay_call, payload, 48, belay_bytes);

SIZE(belay_host, 24);
FIELD(belay_host, context, 0, void*);
FIELD(belay_host, complete, 8, void (*)(const belay_host*, uint64_t, uint32_t, belay_bytes));
FIELD(belay_host, find_service, 16, const void* (*)(const belay_host*, const char*, uint32_t));

SIZE(belay_entry, 16);
FIELD(belay_entry, abi_version, 0, uint32_t);
FIELD(belay_entry, reserved, 4, uint32_t);
FIELD(belay_entry, find_interface, 8, const void* (*)(const char*, uint32_t));
static_assert(HAS_TYPE(&belay_plugin_entry, const belay_entry* (*)(void)), "the entry has changed");

SIZE(belay_plugin_v1, 40);
FIELD(belay_plugin_v1, describe, 0, belay_bytes (*)(void));
FIELD(belay_plugin_v1, create, 8, void* (*)(const belay_host*, const belay_call*));
FIELD(belay_plugin_v1, start, 16, void (*)(void*, const belay_call*));
FIELD(belay_plugin_v1, cancel, 24, void (*)(void*, uint64_t));
FIELD(belay_plugin_v1, destroy, 32, void (*)(void*));

SIZE(belay_log_v1, 8);
FIELD(belay_log_v1, write, 0, void (*)(const belay_host*, uint32_t, belay_bytes));

SIZE(belay_progress_v1, 8);
FIELD(belay_progress_v1, report, 0, void (*)(const belay_host*, uint64_t, belay_bytes));

SIZE(belay_stream_v1, 32);
FIELD(belay_stream_v1, open, 0, uint64_t (*)(const belay_host*, uint64_t, belay_bytes));
FIELD(belay_stream_v1, write, 8, void (*)(const belay_host*, uint64_t, belay_bytes));
FIELD(belay_stream_v1, read, 16,
      void (*)(const belay_host*, uint64_t, uint32_t, void (*)(void*, uint32_t, belay_bytes),
               void*));
FIELD(belay_stream_v1, close, 24, void (*)(const belay_host*, uint64_t));

VALUE(BELAY_ABI_VERSION, 1);
VALUE(BELAY_NO_CALL, 0);
VALUE(BELAY_CALL_CREATE, 1);
VALUE(BELAY_CALL_TOOL, 2);
VALUE(BELAY_CALL_HOOK, 3);
VALUE(BELAY_CALL_PREVIEW, 4);
VALUE(BELAY_ANSWERED, 0);
VALUE(BELAY_FAILED, 1);
VALUE(BELAY_LOG_DEBUG, 0);
VALUE(BELAY_LOG_INFO, 1);
VALUE(BELAY_LOG_WARNING, 2);
VALUE(BELAY_LOG_ERROR, 3);
VALUE(BELAY_CHUNK_NONE, 0);
VALUE(BELAY_CHUNK_HEAD, 1);
VALUE(BELAY_CHUNK_DATA, 2);
VALUE(BELAY_CHUNK_STDERR, 3);
VALUE(BELAY_CHUNK_END, 4);
VALUE(BELAY_CHUNK_FAILED, 5);
VALUE(BELAY_WAIT_FOREVER, 0xFFFFFFFF);
