#include "tools/scrub.hpp"

#include "cluster/object.hpp"
#include "support/text/ascii.hpp"
#include "support/text/text.hpp"

#include <re2/re2.h>

#include <array>
#include <vector>

namespace belay::kubernetes {
namespace {

constexpr std::size_t max_string_bytes = 4000;

/// "dbPassword" and "DB_PASSWORD" both give "db" and "password".
std::vector<std::string> words_of(std::string_view name) {
    static const RE2 next_word("([A-Z]?[a-z]+|[A-Z]+)");
    std::vector<std::string> words;
    re2::StringPiece rest(name.data(), name.size());
    for (std::string word; RE2::FindAndConsume(&rest, next_word, &word);)
        words.push_back(support::lower_case(word));
    return words;
}

bool names_credential(std::string_view name) {
    static const RE2 candidate("(?i)pass|pw|secret|token|cred|key|auth|cookie|dsn|salt|webhook");
    name = name.substr(name.rfind('/') + 1);
    if (!RE2::PartialMatch(re2::StringPiece(name.data(), name.size()), candidate) ||
        name == "topologyKey")
        return false;
    const std::vector<std::string> words = words_of(name);
    const std::string_view last = words.back();
    if (last == "url" && mentions(support::lower_case(name), {"webhook"}))
        return true;
    if (is_one_of(last, {"name", "ref", "file", "path", "dir", "namespace", "url", "host", "port",
                         "ttl", "timeout", "seconds", "length", "type", "mode", "enabled"}))
        return false;
    if (is_one_of(last, {"auth", "dsn", "salt", "pw", "creds", "cookie", "authorization"}) ||
        last.ends_with("pass") || (words.size() > 1 && is_one_of(last, {"key", "keys", "pwd"})))
        return true;
    return std::ranges::any_of(words, [](const std::string& word) {
        return word.ends_with("token") ||
               mentions(word, {"passw", "passphrase", "secret", "credential", "apikey", "accesskey",
                               "privatekey"});
    });
}

/// A switch, a reference to a variable, or what is masked already.
bool is_harmless(std::string_view value) {
    const bool masked =
        value.starts_with(mask) && value.find_first_not_of(",;}]", mask.size()) == value.npos;
    return masked || is_one_of(value, {"", "true", "false"}) || value.starts_with("$(") ||
           value.starts_with("${");
}

/// The length of the value at the start of `rest`, quotes included.
std::size_t value_length(std::string_view rest, std::string_view terminators) {
    for (const std::string_view quote : {"\\\"", "\"", "'"}) {
        if (!rest.starts_with(quote))
            continue;
        std::size_t close = rest.find(quote, quote.size());
        while (close != rest.npos && quote.size() == 1 && rest[close - 1] == '\\')
            close = rest.find(quote, close + 1);
        if (close != rest.npos)
            return close + quote.size();
        terminators = "\r\n";
    }
    return std::min(rest.find_first_of(terminators), rest.size());
}

/// The length of a YAML block scalar: its first line, and those as deep as its second.
std::size_t block_length(std::string_view rest) {
    std::size_t end = rest.find('\n');
    if (end == rest.npos)
        return rest.size();
    const std::string_view margin = rest.substr(end, rest.find_first_not_of(' ', end + 1) - end);
    while (end != rest.npos && rest.substr(end).starts_with(margin))
        end = rest.find('\n', end + 1);
    return std::min(end, rest.size());
}

/// How much of `rest` is a credential, given the name and the sign before it.
std::size_t credential_length(std::string_view name, std::string_view sign, std::string_view rest,
                              bool starts_line) {
    const std::string_view mark = support::trim(sign);
    const bool colon = mark.ends_with(':');
    // "auth:8080" is a host or an image.
    if (sign == ":" || (mark.empty() && (!name.starts_with("--") || rest.starts_with('-'))) ||
        !names_credential(name))
        return 0;
    if (mark == ">")
        return value_length(rest, "<\r\n");
    if (colon && starts_line && (rest.starts_with('|') || rest.starts_with('>')))
        return block_length(rest);
    const bool whole_line = starts_line && (colon || sign != "=") && !mark.empty();
    const std::size_t length = value_length(rest, whole_line ? "\r\n" : " \t\r\n\"");
    const std::string_view value = rest.substr(0, length);
    // "cannot read secret: forbidden" is prose.
    const bool prose = colon && !starts_line && !mentions(support::lower_case(name), {"passw"}) &&
                       value.find_first_of("0123456789\"'_-") == value.npos && value.size() < 16;
    return prose || is_harmless(value) ? 0 : length;
}

std::string mask_assignments(const std::string& text) {
    static const RE2 assignment(R"(([\w.-]+)(\\?["']?[ \t]*[=:][ \t]*|>| +))", RE2::Latin1);
    std::string masked;
    std::size_t copied = 0;
    re2::StringPiece rest(text), name, sign;
    while (RE2::FindAndConsume(&rest, assignment, &name, &sign)) {
        const std::string_view before(text.data(), name.data() - text.data());
        const std::size_t last = before.find_last_not_of(" \t");
        const std::size_t length = credential_length(
            {name.data(), name.size()}, {sign.data(), sign.size()}, {rest.data(), rest.size()},
            last == before.npos || before[last] == '\n');
        if (length == 0)
            continue;
        const std::size_t start = text.size() - rest.size();
        masked.append(text, copied, start - copied).append(mask);
        copied = start + length;
        rest.remove_prefix(length);
    }
    return masked.append(text, copied);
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
           (word.starts_with('-') && !mentions(word, {"=", " "}) && names_credential(word));
}

/// Where a credential is known only by the argument before it, or by the program. `command` and
/// `args` are one command line.
void scrub_arguments(json::object& fields) {
    std::string client;
    bool is_due = false;
    for (const char* key : {"command", "args"}) {
        json::value* arguments = fields.if_contains(key);
        if (!arguments || !arguments->is_array())
            continue;
        for (json::value& argument : arguments->get_array()) {
            const std::string text = plain_text(argument);
            const std::string program = text.substr(text.rfind('/') + 1);
            if ((is_due && !text.starts_with('-') && !is_harmless(text)) ||
                (is_mysql_client(client) && text.starts_with("-p")))
                argument = mask;
            if (is_mysql_client(program) || is_one_of(program, {"redis-cli", "curl"}))
                client = program;
            is_due = precedes_credential(text, client);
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
    const bool credential_pair = names_credential(text_field(fields, "name"));
    for (json::key_value_pair& field : fields) {
        const std::string_view key = field.key();
        json::value& held = field.value();
        const bool named = key == "value" ? credential_pair : names_credential(key);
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
    // The first group of each is what stays before the mask, and the second what stays after it.
    static const std::array<RE2, 8> shapes{
        R"(()-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]*PRIVATE KEY-----|$)())",
        R"(()(?m:^[A-Za-z0-9+/=]+\r?\n)+-----END [A-Z ]*PRIVATE KEY-----())",
        R"((://[^\s/:@"]*:)[^\s/"]+(@))",
        R"((\w:)[^\s:"]+(@(?:tcp|unix)\())",
        R"((?i)(\bbearer +|authorization\W{1,4}(?:basic|token) +)[\w.~+/=-]{8,}())",
        R"((\b(?:mysql|mariadb)\w* [^\n]*? -p|\bredis-cli (?:[^\n]*? )?-a |)"
        R"(\bcurl (?:[^\n]*? )?(?:-u|--user) ['"]?[^\s:]+:)\S+())",
        R"((hooks\.slack\.com/)[\w/]+())",
        R"(()\b(?:eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|A[KS]IA[0-9A-Z]{16}|)"
        R"((?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|[sr]k_(?:live|test)_|AIza)[\w-]{16,}|)"
        R"(sk-(?:[a-z]+-)?[A-Za-z0-9_]{20}[\w-]*)())"};
    static const std::string replacement = "\\1" + std::string(mask) + "\\2";
    std::string masked(text);
    for (const RE2& shape : shapes)
        RE2::GlobalReplace(&masked, shape, replacement);
    return mask_assignments(masked);
}

json::value scrubbed(json::value value) {
    scrub(value);
    return value;
}

} // namespace belay::kubernetes
