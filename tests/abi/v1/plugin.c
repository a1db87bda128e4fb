/* Uses every function and service of version 1, and shows what the host sent. */
#define _POSIX_C_SOURCE 200809L

#include <belay/abi.h>

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define JSON(...) #__VA_ARGS__

/* clang-format off */
static const char description[] = JSON({
    "name": "v1", "version": "1", "description": "A plugin of ABI version 1.",
    "config_schema": {"properties": {"colour": {"type": "string", "default": "red"}}}
});

static const char listing[] = JSON({
    "tools": [
        {"name": "echo", "description": "Shows its call.", "risk": "read", "non_blocking": true,
         "preview": true, "optional": false,
         "input_schema": {"type": "object", "properties": {"file": {"format": "path"}}}},
        {"name": "creation", "description": "Shows the creation.", "risk": "read",
         "input_schema": {"type": "object"}},
        {"name": "spawn", "description": "Talks to a child.", "risk": "read",
         "input_schema": {"type": "object"}},
        {"name": "wait", "description": "Fails when cancelled.", "risk": "read", "timeout_s": 0.2,
         "input_schema": {"type": "object"}}],
    "hooks": [
        {"event": "UserPromptSubmit"}, {"event": "PreToolUse", "non_blocking": true},
        {"event": "PostToolUse", "timeout_s": 30}, {"event": "Stop"},
        {"event": "OnEvent", "types": ["result"]}],
    "protect": [], "warnings": []
});

/* Each is an answer up to the field that gets the text. */
static const char tool_answer[] = JSON({"is_error": false, "data": {"n": 1}, "state": {"seen": true}, "content":);
static const char prompt_answer[] = JSON({"prompt": "rewritten", "context": "added", "note":);
static const char verdict[] = JSON({"decision": "allow", "risk": "read", "reason": "harmless", "note":);
static const char result_answer[] = JSON({"is_error": false, "note":);
static const char stop_answer[] = JSON({"text": "replaced", "note":);
static const char spawn_request[] = JSON({"process": {"command": ["tr", "a-z", "A-Z"]}});
                    /* clang-format on */

                    typedef struct instance {
                        const belay_host* host;
                        char* creation;
                        _Atomic belay_call_id cancelled;
                    } instance;

                    static belay_bytes bytes_of(const char* text) {
                        return (belay_bytes){text, strlen(text)};
                    }

                    static int is(belay_bytes bytes, const char* text) {
                        return bytes.size == strlen(text) &&
                               memcmp(bytes.data, text, bytes.size) == 0;
                    }

                    static char* as_text(const belay_call* call) {
                        char* text = NULL;
                        size_t size = 0;
                        FILE* out = open_memstream(&text, &size);
                        fprintf(out,
                                "{\"kind\":%u,\"name\":\"%.*s\",\"session\":%.*s,\"payload\":%.*s}",
                                call->kind, (int)call->name.size, call->name.data,
                                (int)call->session.size, call->session.data,
                                (int)call->payload.size, call->payload.data);
                        fclose(out);
                        return text;
                    }

                    static void answer(const instance* self, belay_call_id id, const char* start,
                                       const char* text) {
                        char* json = NULL;
                        size_t size = 0;
                        FILE* out = open_memstream(&json, &size);
                        fprintf(out, "%s\"", start);
                        for (; *text; ++text)
                            fprintf(out, *text == '"' || *text == '\\' ? "\\%c" : "%c", *text);
                        fputs("\"}", out);
                        fclose(out);
                        self->host->complete(self->host, id, BELAY_ANSWERED,
                                             (belay_bytes){json, size});
                        free(json);
                    }

                    typedef struct reading {
                        uint32_t last;
                        char text[256];
                    } reading;

                    static void receive(void* user, uint32_t kind, belay_bytes chunk) {
                        reading* so_far = user;
                        const size_t used = strlen(so_far->text);
                        so_far->last = kind;
                        snprintf(so_far->text + used, sizeof so_far->text - used, "%.*s",
                                 (int)chunk.size, chunk.data);
                    }

                    static void spawn(const instance* self, belay_call_id id) {
                        const belay_host* host = self->host;
                        const belay_log_v1* logger = host->find_service(host, BELAY_LOG_ID, 1);
                        const belay_progress_v1* progress =
                            host->find_service(host, BELAY_PROGRESS_ID, 1);
                        const belay_stream_v1* streams =
                            host->find_service(host, BELAY_STREAM_ID, 1);
                        if (!logger || !progress || !streams) {
                            host->complete(host, id, BELAY_FAILED,
                                           bytes_of("a service of version 1 is gone"));
                            return;
                        }
                        logger->write(host, BELAY_LOG_WARNING, bytes_of("a log line"));
                        progress->report(host, id, bytes_of("under way"));

                        const belay_stream_id child =
                            streams->open(host, id, bytes_of(spawn_request));
                        streams->write(host, child, bytes_of("shout"));
                        streams->write(host, child, bytes_of(""));
                        reading so_far = {BELAY_CHUNK_NONE, ""};
                        while (so_far.last != BELAY_CHUNK_END && so_far.last != BELAY_CHUNK_FAILED)
                            streams->read(host, child, BELAY_WAIT_FOREVER, receive, &so_far);
                        streams->close(host, child);
                        answer(self, id, tool_answer, so_far.text);
                    }

                    static void wait_for_cancel(instance * self, belay_call_id id) {
                        while (self->cancelled != id)
                            nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
                        self->host->complete(self->host, id, BELAY_FAILED, bytes_of("cancelled"));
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
                        instance* self = context;
                        char* shown = as_text(call);
                        if (is(call->name, "echo"))
                            answer(self, call->id, tool_answer, shown);
                        else if (is(call->name, "creation"))
                            answer(self, call->id, tool_answer, self->creation);
                        else if (is(call->name, "spawn"))
                            spawn(self, call->id);
                        else if (is(call->name, "wait"))
                            wait_for_cancel(self, call->id);
                        else if (is(call->name, "UserPromptSubmit"))
                            answer(self, call->id, prompt_answer, shown);
                        else if (is(call->name, "PreToolUse"))
                            answer(self, call->id, verdict, shown);
                        else if (is(call->name, "PostToolUse"))
                            answer(self, call->id, result_answer, shown);
                        else if (is(call->name, "Stop"))
                            answer(self, call->id, stop_answer, shown);
                        else
                            self->host->complete(self->host, call->id, BELAY_ANSWERED,
                                                 bytes_of("{}"));
                        free(shown);
                    }

                    static void cancel(void* context, belay_call_id call) {
                        ((instance*)context)->cancelled = call;
                    }

                    static void destroy(void* context) {
                        free(((instance*)context)->creation);
                        free(context);
                    }

                    static const void* find_interface(const char* id, uint32_t revision) {
                        static const belay_plugin_v1 plugin = {describe, create, start, cancel,
                                                               destroy};
                        return strcmp(id, BELAY_PLUGIN_ID) == 0 && revision == 1 ? &plugin : NULL;
                    }

                    const belay_entry* belay_plugin_entry(void) {
                        static const belay_entry entry = {BELAY_ABI_VERSION, 0, find_interface};
                        return &entry;
                    }
