/* Gives each answer field that plugin.c does not, and shows what the host sent. */
#define _POSIX_C_SOURCE 200809L

#include <belay/abi.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TOOL(name, risk, more)                                                                     \
    "{\"name\": \"" name "\", \"description\": \"Shows its call.\", \"risk\": \"" risk "\", " more \
    " \"input_schema\": {\"type\": \"object\"}}"

static const char description[] =
    "{\"name\": \"v1_0.2_gate\", \"version\": \"1\", \"description\": \"Rates its own tools.\"}";

/* clang-format off */
static const char listing[] =
    "{\"tools\": ["
    TOOL("creation", "read", "") ","
    TOOL("change", "write", "\"preview\": true,") ","
    TOOL("fetch", "read", "") ","
    TOOL("mirror", "read", "\"network_configured\": true,") ","
    TOOL("wipe", "unknown", "") ","
    TOOL("stall", "write", "") ","
    TOOL("peek", "read", "") "],"
    " \"hooks\": [{\"event\": \"UserPromptSubmit\", \"can_group\": true},"
    "             {\"event\": \"PreToolUse\"}],"
    " \"hide\": [\"*.private\"]}";
/* clang-format on */

static const char peek_request[] =
    "{\"process\": {\"command\": [\"cat\", \"inside\", \"../outside\"],"
    "               \"sandbox\": {\"workspace_only\": true}}}";

typedef struct instance {
    const belay_host* host;
    char* creation;
} instance;

static belay_bytes bytes_of(const char* text) {
    return (belay_bytes){text, strlen(text)};
}

static int is(belay_bytes bytes, const char* text) {
    return bytes.size == strlen(text) && memcmp(bytes.data, text, bytes.size) == 0;
}

static char* as_text(const belay_call* call) {
    char* text = NULL;
    size_t size = 0;
    FILE* out = open_memstream(&text, &size);
    fprintf(out, "{\"session\":%.*s,\"payload\":%.*s}", (int)call->session.size, call->session.data,
            (int)call->payload.size, call->payload.data);
    fclose(out);
    return text;
}

/* `start` is the answer up to the field that gets the text. */
static void answer(const belay_host* host, belay_call_id id, const char* start, const char* text) {
    char* json = NULL;
    size_t size = 0;
    FILE* out = open_memstream(&json, &size);
    fprintf(out, "%s\"", start);
    for (; *text; ++text)
        fprintf(out, *text == '"' || *text == '\\' ? "\\%c" : "%c", *text);
    fputs("\"}", out);
    fclose(out);
    host->complete(host, id, BELAY_ANSWERED, (belay_bytes){json, size});
    free(json);
}

static const char* prompt_answer(const char* call) {
    if (!strstr(call, "\"triage\""))
        return "{\"reminder\": \"from the hook\", \"note\":";
    return strstr(call, "2031-01-01") ? "{\"group\": \"part\", \"note\":"
                                      : "{\"group\": \"all\", \"covers\": [\"part\"], \"note\":";
}

static const char* verdict(const char* call) {
    if (strstr(call, "\"change\""))
        return "{\"approval_scopes\": [\"changes\"], \"state_if_run\": {\"ran\": true}, "
               "\"reason\":";
    if (strstr(call, "\"fetch\"") || strstr(call, "\"mirror\""))
        return "{\"needs_network\": true, \"reason\":";
    if (strstr(call, "\"wipe\""))
        return "{\"risk\": \"destructive\", \"approvable\": true, \"reason\":";
    return "{\"reason\":";
}

typedef struct reading {
    uint32_t last;
    char text[64];
} reading;

static void receive(void* user, uint32_t kind, belay_bytes chunk) {
    reading* so_far = user;
    const size_t used = strlen(so_far->text);
    so_far->last = kind;
    if (kind == BELAY_CHUNK_DATA)
        snprintf(so_far->text + used, sizeof so_far->text - used, "%.*s", (int)chunk.size,
                 chunk.data);
}

static void peek(const belay_host* host, belay_call_id id) {
    const belay_stream_v1* streams = host->find_service(host, BELAY_STREAM_ID, 1);
    const belay_stream_id child = streams->open(host, id, bytes_of(peek_request));
    reading so_far = {BELAY_CHUNK_NONE, ""};
    while (so_far.last != BELAY_CHUNK_END && so_far.last != BELAY_CHUNK_FAILED)
        streams->read(host, child, BELAY_WAIT_FOREVER, receive, &so_far);
    streams->close(host, child);
    answer(host, id, "{\"content\":", so_far.text);
}

static belay_bytes describe(void) {
    return bytes_of(description);
}

static void* create(const belay_host* host, const belay_call* call) {
    instance* self = calloc(1, sizeof *self);
    self->host = host;
    self->creation = as_text(call);
    host->complete(host, call->id, BELAY_ANSWERED, bytes_of(listing));
    return self;
}

static void start(void* context, const belay_call* call) {
    const instance* self = context;
    const belay_host* host = self->host;
    char* shown = as_text(call);
    if (call->kind == BELAY_CALL_PREVIEW)
        answer(host, call->id, "{\"content\":", "the preview");
    else if (is(call->name, "UserPromptSubmit"))
        answer(host, call->id, prompt_answer(shown), shown);
    else if (is(call->name, "PreToolUse"))
        answer(host, call->id, verdict(shown), "as rated");
    else if (is(call->name, "creation"))
        answer(host, call->id, "{\"content\":", self->creation);
    else if (is(call->name, "stall"))
        answer(host, call->id,
               "{\"is_error\": true, \"unknown_effect\": true, \"content\":", "cut");
    else if (is(call->name, "peek"))
        peek(host, call->id);
    else
        answer(host, call->id, "{\"reminder\": \"from the tool\", \"content\":", shown);
    free(shown);
}

static void cancel(void* context, belay_call_id call) {
    (void)context;
    (void)call;
}

static void destroy(void* context) {
    free(((instance*)context)->creation);
    free(context);
}

static const void* find_interface(const char* id, uint32_t revision) {
    static const belay_plugin_v1 table = {describe, create, start, cancel, destroy};
    return strcmp(id, BELAY_PLUGIN_ID) == 0 && revision == 1 ? &table : NULL;
}

const belay_entry* belay_plugin_entry(void) {
    static const belay_entry entry = {BELAY_ABI_VERSION, 0, find_interface};
    return &entry;
}
