/* Uses `calls` and `can_answer`, and shows what the host sent. */
#include <belay/abi.h>

#include <stdlib.h>
#include <string.h>

static const char description[] =
    "{\"name\": \"v1_0.2\", \"version\": \"1\", \"description\": \"Answers with no model.\"}";
static const char listing[] =
    "{\"tools\": [{\"name\": \"look\", \"description\": \"Looks.\", \"risk\": \"read\","
    "              \"input_schema\": {\"type\": \"object\"}}],"
    " \"hooks\": [{\"event\": \"UserPromptSubmit\"}, {\"event\": \"Stop\", \"can_answer\": true}]}";

static belay_bytes bytes_of(const char* text) {
    return (belay_bytes){text, strlen(text)};
}

static int is(belay_bytes bytes, const char* text) {
    return bytes.size == strlen(text) && memcmp(bytes.data, text, bytes.size) == 0;
}

/* Answers with the call's payload as a JSON value between `before` and `after`. */
static void answer_with_payload(const belay_host* host, const belay_call* call, const char* before,
                                const char* after) {
    const size_t start = strlen(before);
    const size_t end = start + call->payload.size;
    char* text = malloc(end + strlen(after) + 1);
    if (!text) {
        host->complete(host, call->id, BELAY_FAILED, bytes_of("out of memory"));
        return;
    }
    memcpy(text, before, start + 1);
    memcpy(text + start, call->payload.data, call->payload.size);
    memcpy(text + end, after, strlen(after) + 1);
    host->complete(host, call->id, BELAY_ANSWERED, bytes_of(text));
    free(text);
}

static belay_bytes describe(void) {
    return bytes_of(description);
}

static void* create(const belay_host* host, const belay_call* call) {
    host->complete(host, call->id, BELAY_ANSWERED, bytes_of(listing));
    return (void*)host;
}

static void start(void* instance, const belay_call* call) {
    const belay_host* host = instance;
    if (is(call->name, "UserPromptSubmit"))
        answer_with_payload(host, call, "{\"calls\": [{\"tool\": \"look\", \"input\": ", "}]}");
    else if (is(call->name, "Stop"))
        answer_with_payload(host, call, "{\"text\": \"from the hook\", \"output\": ", "}");
    else
        host->complete(host, call->id, BELAY_ANSWERED, bytes_of("{\"content\": \"seen\"}"));
}

static void cancel(void* instance, belay_call_id call) {
    (void)instance;
    (void)call;
}

static void destroy(void* instance) {
    (void)instance;
}

static const void* find_interface(const char* id, uint32_t revision) {
    static const belay_plugin_v1 table = {describe, create, start, cancel, destroy};
    return strcmp(id, "belay.plugin") == 0 && revision == 1 ? &table : NULL;
}

const belay_entry* belay_plugin_entry(void) {
    static const belay_entry entry = {BELAY_ABI_VERSION, 0, find_interface};
    return &entry;
}
