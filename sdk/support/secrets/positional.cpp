#include "support/secrets/positional.hpp"

#include "support/secrets/values.hpp"
#include "support/text/ascii.hpp"

namespace belay::support::credentials {
namespace {

using maybe_span = std::optional<secret_span>;

/// Bounds every look back or ahead, which keeps the time linear.
constexpr std::size_t context_bytes = 200;

enum class option_value {
    attached,         ///< `-ppassword`
    next,             ///< `-a password`
    user_and_password ///< `-u user:password`
};

struct client_option {
    std::string_view program;
    std::string_view option;
    option_value value;
};

constexpr auto client_options = std::to_array<client_option>({
    {"curl ", "-u", option_value::user_and_password},
    {"curl ", "--user", option_value::user_and_password},
    {"mysql", "-p", option_value::attached},
    {"mariadb", "-p", option_value::attached},
    {"redis-cli ", "-a", option_value::next},
    {"valkey-cli ", "-a", option_value::next},
    {"sshpass ", "-p", option_value::next},
    {"docker login ", "-p", option_value::next},
    {"podman login ", "-p", option_value::next},
    {"registry login ", "-p", option_value::next},
    {"az login ", "-p", option_value::next},
    {"oc login ", "-p", option_value::next},
    {"mongo ", "-p", option_value::next},
    {"mongosh ", "-p", option_value::next},
    {"mongodump ", "-p", option_value::next},
    {"mongorestore ", "-p", option_value::next},
    {"cqlsh ", "-p", option_value::next},
    {"mosquitto_pub ", "-P", option_value::next},
    {"mosquitto_sub ", "-P", option_value::next},
    {"sqlcmd ", "-P", option_value::next},
    {"ldapsearch ", "-w", option_value::next},
    {"ldapadd ", "-w", option_value::next},
    {"ldapmodify ", "-w", option_value::next},
    {"keytool ", "-storepass", option_value::next},
    {"keytool ", "-keypass", option_value::next},
});

maybe_span password_between(std::string_view text, std::size_t begin, std::size_t end) {
    if (end < begin + 3 || is_placeholder(text.substr(begin, end - begin)))
        return std::nullopt;
    return secret_span{begin, end, "password"};
}

/// The word of a command line that starts here, without its quotes.
secret_span argument_at(std::string_view text, std::size_t begin) {
    const char quote = at(text, begin);
    const bool is_quoted = is_among("\"'", quote);
    begin += is_quoted ? 1 : 0;
    std::size_t end = begin;
    while (end < begin + 5 * context_bytes &&
           (is_quoted ? at(text, end) != quote && !is_line_end(at(text, end))
                      : !ends_argument(at(text, end))))
        ++end;
    return {begin, end, "password"};
}

/// Whether the last command of the line runs the program. `/var/lib/mysql` is not a program.
bool runs_program(std::string_view line, std::string_view program) {
    const std::size_t start = line.rfind(program);
    return start != std::string_view::npos &&
           (at(line, start - 1) != '/' || line.substr(0, start).ends_with("bin/")) &&
           !contains(line.substr(start), " && ") && !contains(line.substr(start), " | ");
}

maybe_span find_in_option(std::string_view text, std::size_t option) {
    for (const client_option& known : client_options) {
        if (!text.substr(option).starts_with(known.option) ||
            !runs_program(line_up_to(text, option, context_bytes), known.program))
            continue;
        const std::size_t after = option + known.option.size();
        const std::size_t start =
            known.value == option_value::attached ? after : skip(chars::blank, text, after);
        if (known.value == option_value::next && (start == after || at(text, start) == '-'))
            continue;
        auto [begin, end, kind] = argument_at(text, start);
        if (known.value == option_value::user_and_password) {
            const std::size_t colon = text.substr(begin, end - begin).find(':');
            begin = colon == std::string_view::npos ? end : begin + colon + 1;
        }
        return password_between(text, begin, end);
    }
    return std::nullopt;
}

/// `user:password@tcp(host)/db`
maybe_span find_in_go_dsn(std::string_view text, std::size_t at_sign) {
    const std::string_view before = line_up_to(text, at_sign, context_bytes);
    const std::size_t colon = before.find_last_of(": \t\"'`");
    if (colon == std::string_view::npos || before[colon] != ':' ||
        before.substr(0, colon).ends_with("[redacted") ||
        before.substr(0, colon).ends_with("[secret"))
        return std::nullopt;
    return password_between(text, at_sign - before.size() + colon + 1, at_sign);
}

/// `user/password@host`
maybe_span find_in_oracle_login(std::string_view text, std::size_t user) {
    const std::size_t slash = skip(chars::word, text, user);
    if (slash == user || at(text, slash) != '/')
        return std::nullopt;
    const secret_span rest = argument_at(text, slash + 1);
    const std::size_t host = text.substr(rest.begin, rest.end - rest.begin).rfind('@');
    return password_between(text, rest.begin,
                            host == std::string_view::npos ? rest.end : rest.begin + host);
}

maybe_span find_in_sql(std::string_view text, std::size_t begin, std::size_t end) {
    const std::size_t quote = skip(chars::blank, text, end);
    if (!is_among("\"'", at(text, quote)) ||
        !contains(lower_case(line_up_to(text, begin, 60)), "identified "))
        return std::nullopt;
    const secret_span value = argument_at(text, quote);
    return password_between(text, value.begin, value.end);
}

/// Takes the last word off the text, passing over the line numbers that tools put first.
std::string_view take_last_word(std::string_view& text) {
    while (true) {
        text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
        const std::string_view word = text.substr(text.find_last_of(" \t\r\n") + 1);
        text.remove_suffix(word.size());
        const bool is_line_prefix = !word.empty() && text.ends_with('\n') &&
                                    (has_only(chars::digit, word) || is_among(":-", word.back()));
        if (!is_line_prefix)
            return word;
    }
}

/// `machine HOST login NAME password VALUE`, on one line or on several.
maybe_span find_in_netrc(std::string_view text, std::size_t begin, std::size_t end) {
    const std::size_t reach = std::min(begin, context_bytes);
    std::string_view before = text.substr(begin - reach, reach);
    if (!is(chars::blank, at(text, end)) ||
        (!contains(before, "machine ") && !contains(before, "default")))
        return std::nullopt;
    const std::string_view value = take_last_word(before);
    const std::string_view key = take_last_word(before);
    const std::string_view host = take_last_word(before);
    const bool follows_login =
        key.ends_with("login") && value != "and" && value != "or" &&
        (host.ends_with("default") || take_last_word(before).ends_with("machine"));
    if (!follows_login && (!key.ends_with("machine") || !contains(value, ".")))
        return std::nullopt;
    const secret_span password = argument_at(text, skip(chars::blank, text, end));
    return password_between(text, password.begin, password.end);
}

/// OpenSSL's `-passin pass:VALUE`. `begin` is where `pass:` starts.
maybe_span find_in_openssl_option(std::string_view text, std::size_t begin) {
    const std::size_t argument = begin - (is_among("\"'", at(text, begin - 1)) ? 1 : 0);
    std::string_view before = line_up_to(text, argument, context_bytes);
    const std::string_view option = take_last_word(before);
    if (!option.starts_with('-') || !contains(option, "pass"))
        return std::nullopt;
    return password_between(text, begin + std::string_view("pass:").size(),
                            argument_at(text, argument).end);
}

/// `auth=("user", "password")` and `HTTPBasicAuth(user, "password")`
maybe_span find_in_login_pair(std::string_view text, std::string_view name, std::size_t end) {
    std::size_t open = skip(chars::blank, text, end);
    if (at(text, open) == '=' && !lower_case(name).ends_with("oauth"))
        open = skip(chars::blank, text, open + 1);
    else if (!name.ends_with("BasicAuth") && !name.ends_with("DigestAuth"))
        return std::nullopt;
    if (at(text, open) != '(')
        return std::nullopt;
    const std::size_t comma = is_among("\"'", at(text, open + 1))
                                  ? argument_at(text, open + 1).end + 1
                                  : skip(chars::identifier | chars::dot, text, open + 1);
    const std::size_t quote = skip(chars::blank, text, comma + 1);
    if (at(text, comma) != ',' || !is_among("\"'", at(text, quote)))
        return std::nullopt;
    const secret_span value = argument_at(text, quote);
    return at(text, value.end + 1) == ')' ? password_between(text, value.begin, value.end)
                                          : std::nullopt;
}

/// `bindpw VALUE` as a line of a server's configuration, and not as words of a sentence.
maybe_span find_in_directive(std::string_view text, std::size_t begin, std::size_t end) {
    const std::string_view before = line_up_to(text, begin, context_bytes);
    const std::size_t start = skip(chars::blank, text, end);
    if (start == end || is_among("=:", at(text, start)) ||
        is(chars::letter, at(before, before.find_last_not_of(" \t"))))
        return std::nullopt;
    const secret_span value = argument_at(text, start);
    const char next = at(text, skip(chars::blank, text, value.end));
    return is_line_end(next) || is_among("#\"'\\", next)
               ? password_between(text, value.begin, value.end)
               : std::nullopt;
}

/// The password of the `user:password` argument that starts here.
maybe_span password_of_login(std::string_view text, std::size_t start) {
    const secret_span login = argument_at(text, start);
    std::string_view pair = text.substr(login.begin, login.end - login.begin);
    if (pair.ends_with("\\n"))
        pair.remove_suffix(2);
    const std::size_t colon = pair.find(':');
    if (colon == std::string_view::npos)
        return std::nullopt;
    return password_between(text, login.begin + colon + 1, login.begin + pair.size());
}

/// `echo user:password | chpasswd`. `program` is where `chpasswd` starts.
maybe_span find_in_piped_login(std::string_view text, std::size_t program) {
    const std::string_view line = line_up_to(text, program, context_bytes);
    const std::size_t pipe = line.rfind('|');
    if (pipe == std::string_view::npos)
        return std::nullopt;
    const std::string_view input = line.substr(0, line.substr(0, pipe).find_last_not_of(' ') + 1);
    if (input.size() < 2)
        return std::nullopt;
    const std::size_t start = is_among("\"'", input.back())
                                  ? input.rfind(input.back(), input.size() - 2)
                                  : input.rfind(' ') + 1;
    return start == std::string_view::npos ? std::nullopt
                                           : password_of_login(text, program - line.size() + start);
}

/// The `user:password` lines after this position's line. Gives the position where they end.
std::size_t find_in_login_lines(std::string_view text, std::size_t position, secret_spans& found) {
    std::size_t end = std::min(text.find('\n', position), text.size());
    while (end < text.size()) {
        const std::size_t next = std::min(text.find('\n', end + 1), text.size());
        const std::size_t start = text.find_last_of(" \t\n", next - 1) + 1;
        if (!contains(text.substr(start, next - start), ":"))
            break;
        if (const auto span = password_of_login(text, start))
            found.push_back(*span);
        end = next;
    }
    return end;
}

/// Takes the last field off `a:b:c`, in which `\:` is not a separator.
std::string_view take_last_field(std::string_view& fields) {
    std::size_t colon = fields.rfind(':');
    while (colon != std::string_view::npos && at(fields, colon - 1) == '\\')
        colon = fields.rfind(':', colon - 1);
    const std::string_view field = fields.substr(colon + 1);
    fields = fields.substr(0, colon == std::string_view::npos ? 0 : colon);
    return field;
}

bool is_pgpass_name(std::string_view field) {
    return field == "*" || (is(chars::letter, at(field, 0)) &&
                            has_only(chars::word | chars::dot, field.substr(0, field.find('@'))));
}

bool is_pgpass_port(std::string_view field) {
    return field == "*" ||
           ((field.size() == 4 || field.size() == 5) && has_only(chars::digit, field));
}

} // namespace

maybe_span find_by_position(std::string_view text, std::size_t begin, std::size_t end) {
    const std::string_view word = text.substr(begin, end - begin);
    const char before = at(text, begin - 1);
    if (word == "masterauth" || word == "bindpw" || word == "rootpw" || word == "BINDPW")
        return find_in_directive(text, begin, end);
    if (word.ends_with("auth") || word.ends_with("Auth"))
        return find_in_login_pair(text, word, end);
    if (word == "pass" && at(text, end) == ':')
        return find_in_openssl_option(text, begin);
    switch (at(word, 0)) {
    case '-':
        return before == ' ' ? find_in_option(text, begin) : std::nullopt;
    case 'B':
    case 'b':
        return word == "BY" || word == "by" ? find_in_sql(text, begin, end) : std::nullopt;
    case 'p':
        return word == "password" ? find_in_netrc(text, begin, end) : std::nullopt;
    default:
        if (before == '@' && at(text, end) == '(' && (word == "tcp" || word == "unix"))
            return find_in_go_dsn(text, begin - 1);
        if ((before == ':' && text.substr(0, begin).ends_with("jdbc:oracle:")) || word == "sqlplus")
            return find_in_oracle_login(text, end + 1);
        return std::nullopt;
    }
}

void find_chpasswd_input(std::string_view text, secret_spans& found) {
    constexpr std::string_view program = "chpasswd";
    for (std::size_t next = 0; (next = text.find(program, next)) != std::string_view::npos;) {
        maybe_span span = find_in_piped_login(text, next);
        next += program.size();
        const std::string_view rest = text.substr(next, context_bytes);
        const std::size_t redirect = rest.substr(0, rest.find_first_of("\n;&|")).find("<<");
        if (redirect != std::string_view::npos && at(rest, redirect + 2) == '<')
            span = password_of_login(text, skip(chars::blank, text, next + redirect + 3));
        else if (redirect != std::string_view::npos)
            next = find_in_login_lines(text, next, found);
        if (span)
            found.push_back(*span);
    }
}

void find_pgpass_lines(std::string_view text, secret_spans& found) {
    for (std::size_t start = 0; start < text.size();) {
        const std::size_t line_end = std::min(text.find('\n', start), text.size());
        const std::size_t end =
            line_end - (at(text, line_end - 1) == '\r' && line_end > start ? 1 : 0);
        std::size_t first = end;
        while (first > start && !is(chars::blank, text[first - 1]))
            --first;
        start = line_end + 1;

        std::string_view fields = text.substr(first, end - first);
        const std::string_view password = take_last_field(fields);
        const std::string_view user = take_last_field(fields);
        const std::string_view database = take_last_field(fields);
        if (is_pgpass_name(user) && is_pgpass_name(database) &&
            is_pgpass_port(take_last_field(fields)) && !fields.empty())
            if (const auto span = password_between(text, end - password.size(), end))
                found.push_back(*span);
    }
}

} // namespace belay::support::credentials
