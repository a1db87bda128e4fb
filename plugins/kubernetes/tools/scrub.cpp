#include "tools/scrub.hpp"

#include "cluster/object.hpp"
#include "support/secrets/credentials.hpp"
#include "support/text/text.hpp"

#include <algorithm>

namespace belay::kubernetes {
namespace {

constexpr std::size_t max_string_bytes = 4000;

/// A switch, a reference to a variable, or what is masked already.
bool is_harmless(std::string_view value) {
    const bool masked =
        value.starts_with(mask) && value.find_first_not_of(",;}]", mask.size()) == value.npos;
    return masked || is_one_of(value, {"", "true", "false"}) || value.starts_with("$(") ||
           value.starts_with("${");
}

void hide(json::value& value) {
    if (json::object* fields = value.if_object())
        for (json::key_value_pair& field : *fields)
            field.value() = mask;
    else if (!value.is_null())
        value = mask;
}

/// Deployment tools keep the whole applied manifest in an annotation, Secret values included.
void scrub_annotations(json::object& annotations, bool of_secret) {
    annotations.erase("kubectl.kubernetes.io/last-applied-configuration");
    for (json::key_value_pair& annotation : annotations) {
        const bool copy = mentions(plain_text(annotation.value()), {"\"apiVersion\"", "\"env\""});
        if (copy || (of_secret && !annotation.key().starts_with("kubernetes.io/")))
            annotation.value() = mask;
    }
}

bool is_mysql_client(std::string_view program) {
    return program.starts_with("mysql") || program.starts_with("mariadb");
}

/// Whether the word after this one is a credential. `client` is a program that came before.
bool precedes_credential(std::string_view word, std::string_view client) {
    return (client == "redis-cli" && word == "-a") ||
           (client == "curl" && is_one_of(word, {"-u", "--user"})) ||
           (word.starts_with('-') && !mentions(word, {"=", " "}) &&
            support::is_credential_name(word));
}

/// Where a credential is known only by the argument before it, or by the program. `command` and
/// `args` are one command line.
void scrub_arguments(json::object& fields) {
    std::string client;
    bool follows_credential_option = false;
    for (const char* key : {"command", "args"}) {
        json::value* arguments = fields.if_contains(key);
        if (!arguments || !arguments->is_array())
            continue;
        for (json::value& argument : arguments->get_array()) {
            const std::string text = plain_text(argument);
            const std::string program = text.substr(text.rfind('/') + 1);
            if ((follows_credential_option && !text.starts_with('-') && !is_harmless(text)) ||
                (is_mysql_client(client) && text.starts_with("-p")))
                argument = mask;
            if (is_mysql_client(program) || is_one_of(program, {"redis-cli", "curl"}))
                client = program;
            follows_credential_option = precedes_credential(text, client);
        }
    }
}

void scrub(json::value& value);

void scrub_fields(json::object& fields) {
    const bool secret = text_field(fields, "kind") == "Secret";
    json::value* metadata = fields.if_contains("metadata");
    if (metadata && metadata->is_object()) {
        metadata->get_object().erase("managedFields");
        if (value_at(*metadata, "annotations").is_object())
            scrub_annotations(metadata->at("annotations").get_object(), secret);
    }
    scrub_arguments(fields);
    // An environment variable or an HTTP header.
    const bool credential_pair = support::is_credential_name(text_field(fields, "name"));
    for (json::key_value_pair& field : fields) {
        const std::string_view key = field.key();
        json::value& held = field.value();
        const bool named = key == "value" ? credential_pair : support::is_credential_name(key);
        if (key == "binaryData" || (secret && is_one_of(key, {"data", "stringData"})) ||
            (named && held.is_primitive() && !is_harmless(plain_text(held))))
            hide(held);
        scrub(held);
    }
}

void scrub(json::value& value) {
    if (json::object* fields = value.if_object())
        scrub_fields(*fields);
    else if (json::array* items = value.if_array())
        std::ranges::for_each(*items, scrub);
    else if (const json::string* text = value.if_string())
        value = support::shorten(scrub_text(*text), max_string_bytes);
}

} // namespace

std::string scrub_text(std::string_view text) {
    return support::mask_credentials(text, mask);
}

json::value scrubbed(json::value value) {
    scrub(value);
    return value;
}

} // namespace belay::kubernetes
