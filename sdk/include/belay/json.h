/* Just enough JSON for a plugin in C with no dependencies. It is no part of the ABI.
 *
 * A value is a slice of the host's text, and an absent one has no bytes. The host sends only valid
 * JSON, so nothing here validates; other text gives a useless value, but is never overrun. */
#ifndef BELAY_JSON_H
#define BELAY_JSON_H

#include <belay/abi/call.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(modernize-use-nullptr): C11 has none. */

static inline belay_bytes belay_bytes_of(const char* text) {
    const belay_bytes bytes = {text, strlen(text)};
    return bytes;
}

static inline bool belay_bytes_are(belay_bytes bytes, const char* text) {
    return bytes.size == strlen(text) && (bytes.size == 0 || !memcmp(bytes.data, text, bytes.size));
}

/* Steps through an array's items, or an object's keys and values in turn. `*position` starts at 0.
 * Gives an absent value at the end. */
static inline belay_bytes belay_json_next(belay_bytes container, uint64_t* position) {
    const char* const text = container.data;
    belay_bytes value = {NULL, 0};
    uint64_t at = *position ? *position : 1;
    while (at < container.size && strchr(" \t\r\n,:", text[at]))
        ++at;

    const uint64_t start = at;
    bool quoted = false;
    for (uint64_t depth = 0; at < container.size; ++at) {
        if (quoted && text[at] == '\\')
            ++at;
        else if (text[at] == '"')
            quoted = !quoted;
        else if (quoted)
            continue;
        else if (depth == 0 && strchr(" \t\r\n,:]}", text[at]))
            break;
        else if (text[at] == '[' || text[at] == '{')
            ++depth;
        else if (text[at] == ']' || text[at] == '}')
            --depth;
    }
    if (at < container.size) {
        value.data = text + start;
        value.size = at - start;
    }
    *position = at;
    return value;
}

/* An object's field. `key` must need no escapes. */
static inline belay_bytes belay_json_field(belay_bytes object, const char* key) {
    belay_bytes name = {NULL, 0};
    if (object.size == 0 || object.data[0] != '{')
        return name;
    for (uint64_t position = 0; (name = belay_json_next(object, &position)).size >= 2;) {
        const belay_bytes value = belay_json_next(object, &position);
        const belay_bytes unquoted = {name.data + 1, name.size - 2};
        if (belay_bytes_are(unquoted, key))
            return value;
    }
    return belay_bytes_of("");
}

/* A number's value, or `fallback` for any other value. */
static inline double belay_json_number(belay_bytes value, double fallback) {
    char text[64] = {0};
    if (value.size == 0 || value.size >= sizeof text)
        return fallback;
    memcpy(text, value.data, value.size);
    char* end = NULL;
    const double number = strtod(text, &end);
    return *end ? fallback : number;
}

/* The UTF-16 unit of the \uXXXX at `in`, or 0 if there is none before `end`. */
static inline uint32_t belay_json_unit_(const char* in, const char* end) {
    if (end - in < 6 || in[0] != '\\' || in[1] != 'u')
        return 0;
    const char digits[] = {in[2], in[3], in[4], in[5], 0};
    return (uint32_t)strtoul(digits, NULL, 16) & 0xFFFF;
}

/* Reads the escape at `*in` and moves past it. Gives its code point, or 0 if it is none. */
static inline uint32_t belay_json_unescape_(const char** in, const char* end) {
    static const char letters[] = "\"\\/bfnrt";
    const char* const letter = strchr(letters, (*in)[1]);
    const uint32_t high = belay_json_unit_(*in, end);
    *in += high ? 6 : 2;
    if (letter)
        return (unsigned char)"\"\\/\b\f\n\r\t"[letter - letters];
    if (high < 0xD800 || high > 0xDFFF)
        return high;
    const uint32_t low = belay_json_unit_(*in, end);
    *in += low ? 6 : 0;
    return low ? 0x10000 + ((high & 0x3FF) << 10) + (low & 0x3FF) : 0;
}

/* A string's text in UTF-8, which the caller frees. Null for any other value, for a string that
 * holds a NUL (C would see only its start), and when memory runs out. */
static inline char* belay_json_text(belay_bytes value) {
    char* const text = value.size >= 2 && value.data[0] == '"' ? (char*)malloc(value.size) : NULL;
    if (!text)
        return NULL;

    char* out = text;
    const char* const end = value.data + value.size - 1;
    for (const char* in = value.data + 1; in < end;) {
        if (*in != '\\') {
            *out++ = *in++;
            continue;
        }
        const uint32_t code = belay_json_unescape_(&in, end);
        if (code == 0) {
            free(text);
            return NULL;
        }
        static const unsigned char first_bytes[] = {0x00, 0xC0, 0xE0, 0xF0};
        int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        *out++ = (char)(first_bytes[more] | code >> 6 * more);
        while (more-- > 0)
            *out++ = (char)(0x80 | (code >> 6 * more & 0x3F));
    }
    *out = 0;
    return text;
}

/* Writes text as the inside of a JSON string, without the quotes. */
static inline void belay_json_escape(FILE* out, const char* text) {
    for (; *text; ++text) {
        if (*text == '"' || *text == '\\')
            fprintf(out, "\\%c", *text);
        else if ((unsigned char)*text < 0x20)
            fprintf(out, "\\u%04x", (unsigned)*text);
        else
            fputc(*text, out);
    }
}

/* NOLINTEND(modernize-use-nullptr) */

#endif
