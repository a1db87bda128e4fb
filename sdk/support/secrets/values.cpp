#include "support/secrets/values.hpp"

#include <algorithm>

namespace belay::support::credentials {
namespace {

/// What a setting or a declaration has in the place of a value.
bool is_keyword(std::string_view value) {
    static constexpr auto keywords = std::to_array<std::string_view>(
        {"any",      "bool",      "boolean",  "bytes",     "disabled", "empty",   "enabled",
         "false",    "hashed",    "hidden",   "include",   "int",      "integer", "masked",
         "nil",      "none",      "null",     "nullptr",   "number",   "object",  "off",
         "optional", "redacted",  "required", "secretstr", "str",      "string",  "text",
         "true",     "undefined", "unknown",  "unset",     "yes"});
    if (value.starts_with("required|")) // A validation rule, such as `required|min:8`.
        return true;
    return std::ranges::any_of(keywords, [&](std::string_view keyword) {
        return keyword.size() == value.size() && name_ends_with(value, keyword);
    });
}

bool has_digit(std::string_view text) {
    return count(chars::digit, text) > 0;
}

bool is_generated(std::string_view value) {
    return value.size() >= 16 && has_digit(value) &&
           (looks_random(value) || has_only(chars::hex | chars::hyphen, value));
}

/// For a value that is a name and then `rest`: whether it is a call, an index or a type.
bool continues_as_code(std::string_view rest, const assignment& found, char next) {
    if (is_among("([<{", rest.front()))
        return found.notation == notation::spaced || is_among("()[]>}:", rest.back()) ||
               is_among(",\"'", next) || contains(rest, "\"") || contains(rest, "'");
    return rest.starts_with("->") || rest.starts_with("::") || rest.starts_with("?.") ||
           (found.notation == notation::spaced && rest == ":");
}

/// In a settings file the value is the last thing on its line, or in its string.
bool has_more_after(std::string_view text, const assignment& found) {
    const char after = at(text, skip(chars::blank, text, found.end));
    return !is_line_end(after) && after != '#' && !is_among("\\\"'", at(text, found.end));
}

/// Code is usually indented, and settings files are not. A tab after a line number is not
/// indentation.
bool is_indented(std::string_view text, std::size_t position) {
    return at(text, position - 1) == ' ' ||
           (at(text, position - 1) == '\t' && !is(chars::digit, at(text, position - 2)));
}

/// Such as `Base64Url` or `Sha256Digest`: the name of an encoding or an algorithm, then letters.
bool starts_with_format_name(std::string_view value) {
    const auto formats = {"Base16", "Base32", "Base58",  "Base64", "Utf8",  "Sha1",
                          "Sha256", "Sha512", "Ed25519", "X509",   "Pkcs8", "Argon2"};
    return std::ranges::any_of(formats, [&](std::string_view format) {
        return value.starts_with(format) && has_only(chars::letter, value.substr(format.size()));
    });
}

/// Such as `Uint8Array` or `OAuth2Token`.
bool is_type_name(std::string_view value) {
    const auto endings = {"Array", "Buffer", "Bytes",  "Credentials", "Hash",
                          "Key",   "Str",    "String", "Token",       "Type"};
    if (starts_with_format_name(value))
        return true;
    return is(chars::upper, value.front()) && has_only(chars::alphanumeric, value) &&
           std::ranges::any_of(endings, [&](const char* end) { return value.ends_with(end); });
}

/// As in `failed to get secret: timeout`. After "password" even a plain word is masked.
bool is_error_message(std::string_view text, const assignment& found) {
    return is_plain_word(found.name) && is_plain_word(found.value(text)) &&
           !found.name.starts_with("pass") && at(text, found.name_begin - 1) == ' ' &&
           is(chars::letter, at(text, found.name_begin - 2));
}

/// Text for a user interface, in any language: words with no digit, the first not in lower case.
bool is_label(const assignment& found, std::string_view value) {
    const auto verbs = {"confirm", "forgot", "change",  "reset", "show",
                        "hide",    "enter",  "invalid", "repeat"};
    const auto is_in_word = [](char byte) {
        return (byte & 0x80) != 0 || is(chars::letter | chars::blank, byte);
    };
    return !is_upper_snake(found.name) && !name_ends_with(found.name, "passphrase") &&
           !is(chars::lower, value.front()) && std::ranges::all_of(value, is_in_word) &&
           (contains(value, " ") || std::ranges::any_of(verbs, [&](const char* verb) {
                return found.name.starts_with(verb);
            }));
}

/// For a value that could be a variable's name: whether it is one, or a word of prose.
bool is_name(std::string_view text, const assignment& found) {
    const std::string_view value = found.value(text);
    const char next = at(text, found.end);
    const bool ends_statement =
        is_among(",)}", next) || (next == ';' && found.notation != notation::tight);
    if (is_generated(value) && !mentions_secret(value) && !contains(value, "."))
        return false;
    if (found.notation == notation::colon && (is_type_name(value) || is_error_message(text, found)))
        return true;
    if (has_digit(value) && found.notation != notation::spaced)
        return ends_statement && (contains(value, ".") || value.starts_with("0x") ||
                                  (is(chars::lower, value.front()) && mentions_secret(value)));
    const bool is_compound = !is_plain_word(value);
    if (ends_statement || contains(value, ".") || name_ends_with(value, found.name))
        return true;
    switch (found.notation) {
    case notation::tight:
        return contains(value, "_") && mentions_secret(value) &&
               is_indented(text, found.name_begin);
    case notation::option:
        return (is_plain_word(value) || is_upper_snake(value)) &&
               (!follows_variable_command(text, found.name_begin) || has_more_after(text, found));
    case notation::colon:
        return has_more_after(text, found);
    default:
        return has_more_after(text, found) ||
               (!has_digit(value) && (is_compound || is_indented(text, found.name_begin) ||
                                      text.substr(0, found.name_begin).ends_with("self.")));
    }
}

/// Whether a value without quotes is an expression, a type or prose.
bool is_code(std::string_view text, const assignment& found) {
    const std::string_view value = found.value(text);
    const char next = at(text, found.end);
    if (found.is_variable() && next != ',')
        return value.starts_with("os.");
    if (is_among("([{<|>=-", value.front()))
        return true;
    const std::size_t start = is_among("&*!@:$", value.front()) ? 1 : 0;
    const std::size_t name_end = skip(chars::identifier | chars::dot, value, start);
    if (name_end < value.size())
        return continues_as_code(value.substr(name_end), found, next) ||
               (found.notation == notation::spaced && (next == ';' || has_more_after(text, found)));
    return (start > 0 && !has_digit(value)) || is_name(text, found);
}

} // namespace

bool is_placeholder(std::string_view value) {
    if (value.find_first_not_of("*xX.#-_") == std::string_view::npos)
        return true;
    if (value.front() == '$') {
        const std::string_view name = value.substr(1);
        return is_among("{(", at(name, 0)) || is_upper_snake(name) ||
               has_only(chars::lower | chars::underscore | chars::dot, name) ||
               (has_only(chars::letter, name) && mentions_secret(name));
    }
    const bool is_bracketed = is_among("<{[(%", value.front()) && is_among(">}])%", value.back());
    return is_bracketed || value.starts_with("{{") || value.starts_with("#{") ||
           value.starts_with("<%") || value.starts_with("%(") || value == "%s" || value == "…" ||
           value.starts_with("[redacted:") || value.starts_with("[secret:");
}

bool is_about_a_credential(std::string_view value) {
    const bool is_path = value.starts_with('/') || value.starts_with("./") ||
                         value.starts_with("../") || value.starts_with("~/");
    if ((is_path && !looks_random(value)) || value.starts_with("-----") ||
        value.starts_with("arn:") || contains(value, "://"))
        return true;
    if (contains(value, " "))
        return mentions_secret(value) || is_among(".:?", value.back()) ||
               is_among(" ,;)+", value[0]);
    return has_only(chars::upper | chars::underscore, value) && contains(value, "_") &&
           mentions_secret(value);
}

bool fits_secrecy(std::string_view value, secrecy level) {
    if (level == secrecy::always)
        return value.size() >= 3;
    const auto fits_token = [](char character) {
        return is(chars::word | chars::base64 | chars::dot | chars::equals, character) ||
               is_among("~%|:!@$", character);
    };
    if (!std::ranges::all_of(value, fits_token) || value.starts_with("0x"))
        return false;
    if (level == secrecy::if_random)
        return value.size() >= 16 && looks_random(value) &&
               (has_digit(value) || !contains(value, "_"));
    return (value.size() >= 6 && has_digit(value) && count(chars::letter, value) > 0) ||
           (value.size() >= 16 && (looks_random(value) || has_only(chars::lower, value)));
}

bool is_credential(std::string_view text, const assignment& found, secrecy level) {
    const std::string_view value = found.value(text);
    if (level == secrecy::if_opaque && found.is_variable())
        level = secrecy::always;
    // WordPress's keys and salts are random over all of ASCII.
    if (found.is_quoted && is_upper_snake(found.name) && value.size() >= 48 &&
        looks_random(value) && !contains(value, "://") && !value.starts_with("-----") &&
        !value.starts_with("ssh-"))
        return true;
    if (!fits_secrecy(value, level) || is_placeholder(value) || is_keyword(value) ||
        is_about_a_credential(value))
        return false;
    // `kPassword = "password"` names a field.
    if (found.is_quoted)
        return !name_ends_with(found.name, value) && !is_label(found, value);
    // A colon with no space after it is usually `path:12:` or `arn:…:secret:name`.
    if (found.notation == notation::colon && text[found.begin - 1] == ':' &&
        is(chars::word, text[found.begin - 2]) &&
        !(name_ends_with(found.name, "password") && is(chars::letter, value.front())))
        return false;
    return !is_code(text, found);
}

} // namespace belay::support::credentials
