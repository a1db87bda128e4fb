#define _GNU_SOURCE /* For memmem and open_memstream. */

#include <belay/abi.h>
#include <belay/json.h>

/* Its argument as a string, which saves escaping each quote. */
#define JSON(...) #__VA_ARGS__

/* clang-format off */

/* The host checks the manifest's config against config_schema, and fills in the defaults. */
static const char description[] = JSON({
    "name": "my_plugin",
    "version": "0.1.0",
    "description": "Greets, and blocks a word.",
    "config_schema": {
        "type": "object",
        "properties": {
            "greeting": {"type": "string", "default": "Hello"},
            "blocked_word": {"type": "string", "minLength": 1, "default": "password"}
        }
    }
});

/* A tool gets only input that fits its schema. */
static const char listing[] = JSON({
    "tools": [{
        "name": "greet",
        "description": "Greet someone by name.",
        "risk": "read",
        "input_schema": {
            "type": "object",
            "properties": {"name": {"type": "string", "description": "Whom to greet."}},
            "required": ["name"],
            "additionalProperties": false
        }
    }],
    "hooks": [{"event": "PreToolUse", "non_blocking": true}]
});

/* clang-format on */

/* One for each manifest entry. Calls may run in parallel, so they only read it. */
typedef struct instance {
    const belay_host* host;
    char* greeting;
    char* blocked_word;
} instance;

/* Every call ends in exactly one of these two. */
static void answer(const belay_host* host, const belay_call* call, const char* json) {
    host->complete(host, call->id, BELAY_ANSWERED, belay_bytes_of(json));
}

static void fail(const belay_host* host, const belay_call* call, const char* why) {
    host->complete(host, call->id, BELAY_FAILED, belay_bytes_of(why));
}

static void greet(const instance* self, const belay_call* call) {
    const belay_bytes input = belay_json_field(call->payload, "input");
    char* name = belay_json_text(belay_json_field(input, "name"));
    if (!name) {
        fail(self->host, call, "name must be text with no NUL");
        return;
    }

    char* result = NULL;
    size_t size = 0;
    FILE* out = open_memstream(&result, &size);
    if (out) {
        fputs("{\"content\": \"", out);
        belay_json_escape(out, self->greeting);
        fputs(", ", out);
        belay_json_escape(out, name);
        fputs("!\"}", out);
    }
    if (out && fclose(out) == 0 && result)
        answer(self->host, call, result);
    else
        fail(self->host, call, "out of memory");
    free(result);
    free(name);
}

static void pre_tool_use(const instance* self, const belay_call* call) {
    const belay_bytes input = belay_json_field(call->payload, "input");
    if (memmem(input.data, input.size, self->blocked_word, strlen(self->blocked_word)))
        answer(self->host, call,
               "{\"decision\": \"deny\", \"reason\": \"the input holds the blocked word\"}");
    else
        answer(self->host, call, "{}"); /* No opinion. */
}

static belay_bytes describe(void) {
    return belay_bytes_of(description);
}

static void* create(const belay_host* host, const belay_call* call) {
    instance* self = malloc(sizeof *self);
    if (!self) {
        fail(host, call, "out of memory");
        return NULL;
    }
    const belay_bytes config = belay_json_field(call->payload, "config");
    *self = (instance){.host = host,
                       .greeting = belay_json_text(belay_json_field(config, "greeting")),
                       .blocked_word = belay_json_text(belay_json_field(config, "blocked_word"))};
    if (self->greeting && self->blocked_word)
        answer(host, call, listing);
    else
        fail(host, call, "greeting and blocked_word must be text with no NUL");
    return self;
}

static void start(void* context, const belay_call* call) {
    const instance* self = context;
    if (call->kind == BELAY_CALL_TOOL && belay_bytes_are(call->name, "greet"))
        greet(self, call);
    else if (call->kind == BELAY_CALL_HOOK && belay_bytes_are(call->name, "PreToolUse"))
        pre_tool_use(self, call);
    else
        fail(self->host, call, "no such tool or hook");
}

/* Nothing here takes long enough to be worth stopping. */
static void cancel(void* context, belay_call_id call) {
    (void)context;
    (void)call;
}

/* It follows a failed `create` too. */
static void destroy(void* context) {
    instance* self = context;
    if (self) {
        free(self->greeting);
        free(self->blocked_word);
    }
    free(self);
}

static const void* find_interface(const char* id, uint32_t revision) {
    static const belay_plugin_v1 plugin = {describe, create, start, cancel, destroy};
    return strcmp(id, BELAY_PLUGIN_ID) == 0 && revision == 1 ? &plugin : NULL;
}

const belay_entry* belay_plugin_entry(void) {
    static const belay_entry entry = {BELAY_ABI_VERSION, 0, find_interface};
    return &entry;
}
