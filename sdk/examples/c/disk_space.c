/* A tool that reports free disk space, and a hook that asks before a write to a full disk. */
#include <belay/abi.h>
#include <belay/json.h>

#include <sys/statvfs.h>

#define JSON(...) #__VA_ARGS__

/* clang-format off */
static const char description[] = JSON({
    "name": "disk_space",
    "version": "1.0",
    "description": "Reports free disk space, and keeps a reserve of it.",
    "config_schema": {
        "type": "object",
        "properties": {"reserve_mib": {"type": "integer", "minimum": 0, "default": 100}}
    }
});

static const char listing[] = JSON({
    "tools": [{
        "name": "disk_space",
        "description": "Say how much space is free on the disk that holds a path.",
        "risk": "read",
        "input_schema": {
            "type": "object",
            "properties": {"path": {"type": "string", "format": "path"}},
            "required": ["path"],
            "additionalProperties": false
        }
    }],
    "hooks": [{"event": "PreToolUse"}]
});
/* clang-format on */

typedef struct instance {
    const belay_host* host;
    double reserve_mib;
} instance;

/* Negative if the JSON string `path` names nothing that can be measured. */
static double free_mib(belay_bytes path) {
    char* name = belay_json_text(path);
    struct statvfs disk;
    const bool known = name && statvfs(name, &disk) == 0;
    free(name);
    return known ? (double)disk.f_bavail * (double)disk.f_frsize / (1024 * 1024) : -1;
}

static const char* report(const belay_call* call, char* buffer, size_t size) {
    const double left =
        free_mib(belay_json_field(belay_json_field(call->payload, "input"), "path"));
    if (left < 0)
        return "{\"content\": \"That path cannot be reached.\", \"is_error\": true}";
    snprintf(buffer, size, "{\"content\": \"%.0f MiB free\"}", left);
    return buffer;
}

static const char* judge(const instance* self, const belay_call* call) {
    if (belay_bytes_are(belay_json_field(call->payload, "risk"), "\"read\"") ||
        free_mib(belay_json_field(call->session, "workspace")) >= self->reserve_mib)
        return "{}";
    return "{\"decision\": \"ask\", \"reason\": \"the workspace's disk is nearly full\"}";
}

static belay_bytes describe(void) {
    return belay_bytes_of(description);
}

static void* create(const belay_host* host, const belay_call* call) {
    instance* self = malloc(sizeof *self);
    if (!self) {
        host->complete(host, call->id, BELAY_FAILED, belay_bytes_of("out of memory"));
        return NULL;
    }
    const belay_bytes config = belay_json_field(call->payload, "config");
    *self = (instance){host, belay_json_number(belay_json_field(config, "reserve_mib"), 0)};
    host->complete(host, call->id, BELAY_ANSWERED, belay_bytes_of(listing));
    return self;
}

static void start(void* context, const belay_call* call) {
    const instance* self = context;
    char buffer[80];
    const char* answer =
        call->kind == BELAY_CALL_TOOL ? report(call, buffer, sizeof buffer) : judge(self, call);
    self->host->complete(self->host, call->id, BELAY_ANSWERED, belay_bytes_of(answer));
}

static void cancel(void* context, belay_call_id call) {
    (void)context;
    (void)call;
}

static const void* find_interface(const char* id, uint32_t revision) {
    static const belay_plugin_v1 plugin = {describe, create, start, cancel, free};
    return strcmp(id, BELAY_PLUGIN_ID) == 0 && revision == 1 ? &plugin : NULL;
}

const belay_entry* belay_plugin_entry(void) {
    static const belay_entry entry = {BELAY_ABI_VERSION, 0, find_interface};
    return &entry;
}
